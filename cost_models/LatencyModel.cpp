#include "tac/cost_models/LatencyForms.h"

namespace tac {
namespace {

/// Adds what every form has.
class AdjustedModel : public LatencyModel {
public:
  AdjustedModel(std::unique_ptr<LatencyModel> formula, JsonValue json)
      : formula(std::move(formula)), scale(json["scale"].price(1)) {}

  double predict(const OpWork &work) const override {
    return scale * formula->predict(work);
  }

private:
  std::unique_ptr<LatencyModel> formula;
  double scale;
};

} // namespace

void allowLatencyKeys(JsonValue json, ArrayRef<StringRef> keys) {
  SmallVector<StringRef, 12> all = {"model", "scale"};
  llvm::append_range(all, keys);
  json.allowOnly(all);
}

std::string readOpName(StringRef name, JsonValue place) {
  return name.contains('.') ? name.str() : name.upper();
}

std::unique_ptr<LatencyModel> readLatencyModel(JsonValue json) {
  constexpr std::array readers = {readRooflineModel, readCountsModel};
  size_t form = json["model"].choice({"roofline", "counts"});
  return std::make_unique<AdjustedModel>(readers[form](json), json);
}

} // namespace tac
