#include "tac/cost_models/LatencyForms.h"
#include "tac/cost_models/MeasuredTimes.h"
#include "tac/dialect/OpInfo.h"
#include "tac/support/Text.h"

namespace tac {
namespace {

/// A formula, with the settings that every form has.
class ConfiguredModel : public LatencyModel {
public:
  ConfiguredModel(std::unique_ptr<LatencyFormula> formula, JsonValue json)
      : formula(std::move(formula)), measured(json["measured"]),
        scale(json["scale"].price(1)),
        fuses(json["fuses_elementwise"].boolean(false)) {}

  double predict(const OpWork &work) const override {
    if (fuses && work.isFusible())
      return scale * formula->fused(work);
    if (std::optional<double> time = measured.find(work))
      return scale * *time;
    return scale * formula->alone(work);
  }

private:
  std::unique_ptr<LatencyFormula> formula;
  MeasuredTimes measured;
  double scale;
  bool fuses;
};

} // namespace

void allowLatencyKeys(JsonValue json, ArrayRef<StringRef> keys) {
  SmallVector<StringRef, 12> all = {"model", "scale", "fuses_elementwise",
                                    "measured"};
  llvm::append_range(all, keys);
  json.allowOnly(all);
}

StringRef readOpName(StringRef name, JsonValue place) {
  if (const tfl::OpInfo *info = tfl::findOp(name))
    return workNameOf(*info);
  if (!name.contains('.') || name.starts_with_insensitive("tfl.")) {
    SmallVector<StringRef> known;
    for (const tfl::OpInfo &info : tfl::allOps())
      known.push_back(name.contains('.') ? info.name : info.builtinName);
    place.fail("unknown op '" + name + "'" + suggestion(name, known));
  }
  return name;
}

std::unique_ptr<LatencyModel> readLatencyModel(JsonValue json) {
  constexpr std::array readers = {readRooflineFormula, readCountsFormula,
                                  readFittedFormula};
  size_t form = json["model"].choice({"roofline", "counts", "fitted"});
  return std::make_unique<ConfiguredModel>(readers[form](json), json);
}

} // namespace tac
