#include "tac/cost_models/FittedFormula.h"

#include "tac/cost_models/PackedNumbers.h"

#include <numeric>

namespace tac {
namespace {

double weighted(ArrayRef<double> terms, ArrayRef<double> costs) {
  return std::inner_product(terms.begin(), terms.end(), costs.begin(), 0.0);
}

void readCosts(JsonValue json, llvm::MutableArrayRef<double> costs) {
  unpackNumbers(json, costs);
  if (*llvm::min_element(costs) < 0)
    json.fail("a cost cannot be negative");
}

FittedFormula::CostTable readCostTable(JsonValue json) {
  FittedFormula::CostTable table = {};
  json.allowOnly(kernelNames());
  for (auto [costs, name] : llvm::zip_equal(table, kernelNames()))
    readCosts(json[name], costs);
  return table;
}

SmallVector<StringRef> factorNames() {
  SmallVector<StringRef> names(numericTypeNames());
  names.push_back("uint8");
  return names;
}

/// The factor of a type that is not named.
double impliedFactor(const FittedFormula::Factors &factors, size_t position) {
  return position == FittedFormula::uint8Factor
             ? factors[FittedFormula::int8Factor]
             : 1;
}

FittedFormula::Factors readFactors(JsonValue json) {
  FittedFormula::Factors factors = {};
  if (!json.json().is_object()) {
    factors.fill(json.price());
    return factors;
  }
  json.allowOnly(factorNames());
  for (auto [i, type] : llvm::enumerate(factorNames()))
    factors[i] = json[type].price(impliedFactor(factors, i));
  return factors;
}

Json factorsToJson(const FittedFormula::Factors &factors) {
  if (llvm::all_equal(factors))
    return factors.front();
  Json json;
  for (auto [i, type] : llvm::enumerate(factorNames()))
    if (factors[i] != impliedFactor(factors, i))
      json[type.str()] = factors[i];
  return json;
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

double FittedFormula::opFactor(const OpWork &work) const {
  auto factors = opFactors.find(std::string_view(work.name));
  return factors == opFactors.end() ? 1 : factors->second[factorOf(work)];
}

std::string FittedFormula::lineNameOf(const OpWork &work, Kernel kernel) {
  if (kernel >= Kernel::Recurrent && work.opClass != OpClass::Pool)
    return work.variant;
  return (work.variant + " " + kernelNames()[size_t(kernel)]).str();
}

double FittedFormula::estimate(const OpWork &work, Kernel kernel,
                               const Terms &terms) const {
  if (!variants.empty())
    if (auto line = variants.find(lineNameOf(work, kernel));
        line != variants.end())
      return weighted(variantTermsOf(work, kernel, terms), line->second);
  return weighted(terms, costsOf(work.type, kernel)) * opFactor(work);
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
  for (const auto &[name, factors] : opFactors)
    json["op_factors"][name] = factorsToJson(factors);
  for (const auto &[name, line] : variants)
    json["variants"][name] = packNumbers(line);
  if (!correction.trees.empty())
    json["correction"] = correction.toJson();
  return json;
}

std::unique_ptr<LatencyFormula> readFittedFormula(JsonValue json) {
  // "left_out" is the fit's own account of its errors, for people to read.
  allowLatencyKeys(
      json, {"costs", "op_factors", "variants", "correction", "left_out"});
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
    formula->opFactors[readOpName(name, factor).str()] = readFactors(factor);
  for (auto &[name, line] : json["variants"].members())
    readCosts(line, formula->variants[name.str()]);
  formula->correction = Correction::read(json["correction"]);
  return formula;
}

} // namespace tac
