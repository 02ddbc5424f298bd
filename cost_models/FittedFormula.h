// The form that tac-fit writes: a weighted sum of terms, then corrections.
#pragma once

#include "tac/cost_models/Correction.h"
#include "tac/cost_models/LatencyForms.h"

#include <map>

namespace tac {

class FittedFormula final : public LatencyFormula {
public:
  /// The time for one of each term, by kernel.
  using CostTable = std::array<Terms, kernelCount>;
  /// One for each numeric type, and then one for uint8.
  using Factors = std::array<double, numericTypeCount + 1>;
  static constexpr size_t int8Factor = llvm::to_underlying(NumericType::Int8);
  static constexpr size_t uint8Factor = numericTypeCount;
  static size_t factorOf(const OpWork &work) {
    return work.isUnsigned ? uint8Factor : llvm::to_underlying(work.type);
  }

  /// At least one type has a table. Hybrid ops that have none use that of int8,
  /// and any other type uses the first there is.
  std::array<std::optional<CostTable>, numericTypeCount> costs;
  /// For ops that are slower or faster than the rest of their class.
  std::map<std::string, Factors, std::less<>> opFactors;
  /// By `lineNameOf`. A line replaces the table and the factors.
  std::map<std::string, VariantTerms, std::less<>> variants;
  Correction correction;

  double alone(const OpWork &work) const override;
  double fused(const OpWork &work) const override;

  /// The time before the trees correct it.
  double estimate(const OpWork &work, Kernel kernel, const Terms &terms) const;

  /// A "latency" object.
  Json toJson() const;

  const Terms &costsOf(NumericType type, Kernel kernel) const;
  double opFactor(const OpWork &work) const;
  /// The variant, with the kernel where its ops have several.
  static std::string lineNameOf(const OpWork &work, Kernel kernel);
};

} // namespace tac
