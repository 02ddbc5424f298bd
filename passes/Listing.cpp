#include "tac/passes/Listing.h"

#include "tac/hardwares/ConfigFiles.h"
#include "tac/passes/Target.h"
#include "tac/plan/Summary.h"
#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace tac {
namespace {

void printRow(StringRef name, const Twine &text, raw_ostream &out) {
  out << llvm::formatv("  {0,-26} {1}\n", printable(name),
                       printable(text.str()));
}

Error listProfiles(raw_ostream &out) {
  out << "Profiles, for --hardware-config:\n";
  for (StringRef name : shippedConfigs()) {
    TAC_ASSIGN(Profile profile, Profile::load({{name.str()}}));
    printRow(name,
             profile.description + (name == defaultProfile ? " (default)" : ""),
             out);
    auto devices = llvm::map_range(
        profile.devices, [](const Device &d) -> StringRef { return d.name; });
    printRow("", "devices: " + llvm::join(devices, ", "), out);
    std::vector<StringRef> cores =
        shippedConfigs(("prices/" + name + "/").str());
    if (!cores.empty())
      printRow("", "--cpu-cores: " + llvm::join(cores, ", "), out);
  }
  return Error::success();
}

Error listSupportRules(raw_ostream &out) {
  out << "\nSupport rules, for a device's \"support\" in a config:\n";
  for (StringRef name : shippedConfigs("support/")) {
    TAC_ASSIGN(Json rules, readShippedConfig(("support/" + name).str()));
    printRow(name, JsonReader(rules).root()["description"].text(""), out);
  }
  return Error::success();
}

void listRewrites(const Target &target, raw_ostream &out) {
  out << "\nRewrites; those marked * change results, and need --rewrite:\n";
  for (const Rewrite &rewrite : target.allRewrites)
    printRow(rewrite.name + (rewrite.exact ? "" : " *"), rewrite.summary, out);
}

void listDevices(const Target &target, raw_ostream &out) {
  const Profile &profile = target.profile;
  out << "\nDevices of " << printable(profile.name)
      << ", for --device-specs:\n";
  for (auto [device, rewrites] : llvm::zip(profile.devices, target.rewrites)) {
    const Hardware &hardware = *device.hardware;
    std::string facts =
        "launch " + formatCost(hardware.launchCost(), profile.unit) + "; " +
        counted(rewrites.size(), "rewrite") + "; prices: " + hardware.basis();
    bool isDescribed = !device.description.empty();
    if (isDescribed)
      printRow(device.name, device.description, out);
    printRow(isDescribed ? StringRef() : device.name, facts, out);
  }
}

} // namespace

Error listHardware(Options options, raw_ostream &out) {
  TAC_ASSIGN(auto target, Target::create(std::move(options)));
  TAC_TRY(listProfiles(out));
  TAC_TRY(listSupportRules(out));
  listRewrites(*target, out);
  listDevices(*target, out);
  return Error::success();
}

} // namespace tac
