// The form to write by hand: a time per op, plus the longer of the time to
// compute and the time to move the bytes.
#include "tac/cost_models/LatencyForms.h"

#include "llvm/ADT/StringMap.h"

namespace tac {
namespace {

/// A rate in billions per second, as microseconds for each one.
double readRate(JsonValue json) {
  constexpr double slowest = 1e-9;
  double rate = json.price();
  if (rate < slowest)
    json.fail("expected a rate above zero");
  return 1e-3 / std::max(rate, slowest);
}

struct Roofline {
  double perOp = 0;
  std::array<double, numericTypeCount> perOperation = {};
  double perByte = 0;

  double computing(const OpWork &work) const {
    return perOperation[llvm::to_underlying(work.type)] * work.arithmetic;
  }

  /// Replaces the values that `json` has.
  void read(JsonValue json) {
    perOp = json["per_op"].price(perOp);
    if (JsonValue rates = json["giga_ops_per_s"])
      readArithmeticRates(rates);
    if (JsonValue rate = json["gigabytes_per_s"])
      perByte = readRate(rate);
  }

  /// A type that is not named runs as float does, or as the first one named.
  void readArithmeticRates(JsonValue rates) {
    if (!rates.json().is_object())
      return perOperation.fill(readRate(rates));
    rates.allowOnly(numericTypeNames());
    for (auto [type, name] : llvm::enumerate(numericTypeNames()))
      if (JsonValue rate = rates[name]) {
        if (perOperation[type] == 0)
          perOperation.fill(readRate(rate));
        perOperation[type] = readRate(rate);
      }
    if (perOperation.front() == 0)
      rates.fail("expected a rate for at least one numeric type");
  }
};

class RooflineFormula : public LatencyFormula {
public:
  explicit RooflineFormula(JsonValue json) {
    allowLatencyKeys(json, {"per_op", "giga_ops_per_s", "gigabytes_per_s",
                            "classes", "ops"});
    if (JsonValue rate = json["giga_ops_per_s"]; !rate)
      rate.fail("missing; expected the device's arithmetic rate");
    Roofline common;
    common.read(json);

    json["classes"].allowOnly(opClassNames());
    for (auto [roofline, name] : llvm::zip_equal(byClass, opClassNames()))
      roofline = overridden(common, json["classes"][name]);
    for (auto &[name, values] : json["ops"].members())
      byName[readOpName(name, values)] = overridden(common, values);
  }

  double alone(const OpWork &work) const override {
    const Roofline &roofline = rooflineOf(work);
    return roofline.perOp + std::max(roofline.computing(work),
                                     roofline.perByte * work.bytesMoved());
  }

  double fused(const OpWork &work) const override {
    return rooflineOf(work).computing(work);
  }

private:
  const Roofline &rooflineOf(const OpWork &work) const {
    auto named = byName.find(work.name);
    return named != byName.end() ? named->second
                                 : byClass[llvm::to_underlying(work.opClass)];
  }

  static Roofline overridden(Roofline roofline, JsonValue values) {
    if (values) {
      values.allowOnly({"per_op", "giga_ops_per_s", "gigabytes_per_s"});
      roofline.read(values);
    }
    return roofline;
  }

  std::array<Roofline, opClassCount> byClass;
  llvm::StringMap<Roofline> byName;
};

} // namespace

std::unique_ptr<LatencyFormula> readRooflineFormula(JsonValue json) {
  return std::make_unique<RooflineFormula>(json);
}

} // namespace tac
