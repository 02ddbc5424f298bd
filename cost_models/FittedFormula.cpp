#include "tac/cost_models/FittedFormula.h"

#include "tac/cost_models/PackedNumbers.h"

#include <numeric>

namespace tac {
namespace {

FittedFormula::CostTable readCostTable(JsonValue json) {
  FittedFormula::CostTable table = {};
  json.allowOnly(kernelNames());
  for (auto [costs, name] : llvm::zip_equal(table, kernelNames())) {
    unpackNumbers(json[name], costs);
    if (*llvm::min_element(costs) < 0)
      json[name].fail("a cost cannot be negative");
  }
  return table;
}

} // namespace

const Terms &FittedFormula::costsOf(NumericType type, Kernel kernel) const {
  const auto *table = &costs[llvm::to_underlying(type)];
  if (!*table && type == NumericType::Hybrid)
    table = &costs[llvm::to_underlying(NumericType::Int8)];
  if (!*table)
    table = llvm::find_if(costs, [](auto &other) { return other.has_value(); });
  return (**table)[llvm::to_underlying(kernel)];
}

double FittedFormula::estimate(const OpWork &work, Kernel kernel,
                               const Terms &terms) const {
  double time = std::inner_product(terms.begin(), terms.end(),
                                   costsOf(work.type, kernel).begin(), 0.0);
  auto factor = opFactors.find(std::string_view(work.name));
  return factor == opFactors.end() ? time : time * factor->second;
}

double FittedFormula::alone(const OpWork &work) const {
  Kernel kernel = kernelOf(work);
  Terms terms = termsOf(work, kernel);
  double time = estimate(work, kernel, terms);
  if (!correction.kernels[llvm::to_underlying(kernel)])
    return time;
  return time * correction.factor(featuresOf(work, kernel, terms, time));
}

double FittedFormula::fused(const OpWork &work) const {
  return costsOf(work.type, kernelOf(work))[Arithmetic] * work.arithmetic;
}

Json FittedFormula::toJson() const {
  Json json = {{"model", "fitted"}};
  for (auto [table, type] : llvm::zip_equal(costs, numericTypeNames()))
    if (table)
      for (auto [terms, kernel] : llvm::zip_equal(*table, kernelNames()))
        json["costs"][type.str()][kernel.str()] = packNumbers(terms);
  if (!opFactors.empty())
    json["op_factors"] = opFactors;
  if (!correction.trees.empty())
    json["correction"] = correction.toJson();
  return json;
}

std::unique_ptr<LatencyFormula> readFittedFormula(JsonValue json) {
  // "left_out" is the fit's own account of its errors, for people to read.
  allowLatencyKeys(json, {"costs", "op_factors", "correction", "left_out"});
  auto formula = std::make_unique<FittedFormula>();
  JsonValue costs = json["costs"];
  costs.allowOnly(numericTypeNames());
  bool found = false;
  for (auto [table, type] : llvm::zip_equal(formula->costs, numericTypeNames()))
    if (JsonValue given = costs[type]) {
      table = readCostTable(given);
      found = true;
    }
  if (!found) {
    costs.fail("expected the costs of at least one numeric type");
    formula->costs.front().emplace();
  }
  for (auto &[name, factor] : json["op_factors"].members())
    formula->opFactors[readOpName(name, factor).str()] = factor.price();
  formula->correction = Correction::read(json["correction"]);
  return formula;
}

} // namespace tac
