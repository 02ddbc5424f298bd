// Unitless prices for each counted operation, as TensorFlow's TAC has.
#include "tac/cost_models/LatencyForms.h"

#include "llvm/ADT/StringMap.h"

namespace tac {
namespace {

class CountsFormula : public LatencyFormula {
public:
  explicit CountsFormula(JsonValue json)
      : int8Factor(json["int8_factor"].price(1)),
        otherOps(json["other_ops"].price()) {
    allowLatencyKeys(json, {"per_arithmetic", "per_copied_element",
                            "int8_factor", "unknown_shape", "other_ops"});
    if (JsonValue price = json["unknown_shape"])
      unknownShape = price.price();
    for (auto &[name, price] : json["per_arithmetic"].members())
      prices[readOpName(name, price)].perArithmetic = price.price();
    for (auto &[name, price] : json["per_copied_element"].members())
      prices[readOpName(name, price)].perCopiedElement = price.price();
  }

  double alone(const OpWork &work) const override {
    auto found = prices.find(work.name);
    if (found == prices.end())
      return otherOps;
    if (work.assumedShape && unknownShape)
      return *unknownShape;
    double operands = double(work.input.elements) + work.weights.elements;
    double price = found->second.perArithmetic * work.arithmetic +
                   found->second.perCopiedElement * operands;
    return work.type == NumericType::Int8 ? price * int8Factor : price;
  }

private:
  struct Prices {
    double perArithmetic = 0;
    double perCopiedElement = 0;
  };
  llvm::StringMap<Prices> prices;
  double int8Factor;
  double otherOps;
  std::optional<double> unknownShape;
};

} // namespace

std::unique_ptr<LatencyFormula> readCountsFormula(JsonValue json) {
  return std::make_unique<CountsFormula>(json);
}

} // namespace tac
