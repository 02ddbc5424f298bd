#include "tac/hardwares/probe/Devices.h"

#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace tac::probe {
namespace {

struct Api {
  StringLiteral name;
  StringLiteral title;
  Expected<std::vector<Device>> (*find)();
  StringLiteral packages;
};

constexpr Api apis[] = {
    {"opencl", "OpenCL", findOpenClDevices,
     "ocl-icd-libopencl1 with intel-opencl-icd, mesa-opencl-icd or "
     "nvidia-opencl-icd, or with pocl-opencl-icd to run on the CPU"},
    {"vulkan", "Vulkan", findVulkanDevices,
     "libvulkan1 with nvidia-vulkan-icd or mesa-vulkan-drivers, which also "
     "runs on the CPU"}};

void addDevices(const Api &api, FoundDevices &found) {
  Expected<std::vector<Device>> devices = api.find();
  if (!devices || devices->empty()) {
    std::string cause =
        devices ? "no driver offers one" : llvm::toString(devices.takeError());
    found.notes.push_back(llvm::formatv(
        "no {0} device: {1}. Install your GPU's {0} driver; on Debian, {2}",
        api.title, cause, api.packages));
    return;
  }
  for (auto [index, device] : llvm::enumerate(*devices)) {
    device.api = api.name;
    device.index = index;
    found.devices.push_back(std::move(device));
  }
}

bool matches(const Device &device, StringRef wanted) {
  size_t index = 0;
  return llvm::to_integer(wanted, index, 10)
             ? device.index == index
             : StringRef(device.name).contains_insensitive(wanted);
}

} // namespace

Expected<FoundDevices> findDevices(StringRef api) {
  FoundDevices found;
  for (const Api &candidate : apis)
    if (api.empty() || api.trim().equals_insensitive(candidate.name))
      addDevices(candidate, found);
  if (!found.devices.empty())
    return found;
  if (found.notes.empty())
    return makeError("unknown API '{0}'; expected opencl or vulkan", api);
  return makeError("{0}", llvm::join(found.notes, "\n"));
}

Expected<Device> chooseDevice(ArrayRef<Device> devices, StringRef wanted) {
  if (wanted.empty())
    return *std::ranges::min_element(devices, {}, &Device::kind);
  auto chosen = llvm::to_vector<1>(llvm::make_filter_range(
      devices, [&](const Device &device) { return matches(device, wanted); }));
  if (chosen.size() == 1)
    return chosen.front();
  if (chosen.empty())
    return makeError("no device matches '{0}' among:\n{1}", wanted,
                     StringRef(listDevices(devices)).rtrim());
  return makeError("'{0}' matches {1} devices; give an API and a number:\n{2}",
                   wanted, chosen.size(),
                   StringRef(listDevices(chosen)).rtrim());
}

std::string listDevices(ArrayRef<Device> devices) {
  static constexpr StringLiteral kinds[] = {"discrete GPU", "integrated GPU",
                                            "other", "CPU"};
  constexpr const char *row = "{0,-8}{1,-8}{2,-16}{3,-6}{4}\n";
  std::string text =
      llvm::formatv(row, "API", "Device", "Kind", "fp16", "Name");
  for (const Device &device : devices)
    text += llvm::formatv(
        row, device.api, device.index, kinds[llvm::to_underlying(device.kind)],
        device.hasHalf ? "yes" : "no", printable(device.name));
  return text;
}

} // namespace tac::probe
