#include "tac/cost_models/fit/FitVariants.h"

#include "tac/cost_models/PackedNumbers.h"
#include "tac/cost_models/fit/Shifts.h"

#include <cmath>

namespace tac {
namespace {

bool isMemory(size_t term) {
  return term == SpilledElements || term == FarBytes;
}
bool isWork(size_t term) { return term != PerOp && !isMemory(term); }

/// A variant may be a reference loop where its class is vectorised, which
/// changes the costs of all its work together. Memory is the same for all.
SymmetricMatrix variantPrior() {
  constexpr double ofAllWork = 2, ofOneTerm = 3, ofMemory = 1;
  SymmetricMatrix prior(variantTermCount);
  for (size_t i = 0; i < variantTermCount; ++i) {
    for (size_t j = 0; j <= i; ++j)
      prior.at(i, j) = ofAllWork * (isWork(i) && isWork(j));
    prior.at(i, i) += isMemory(i) ? ofMemory : ofOneTerm;
  }
  prior.factorize();
  return prior;
}

/// The costs to expect of a variant, given those of its class.
VariantTerms expectedCosts(const Terms &ofClass, Kernel kernel, double factor) {
  VariantTerms costs = {};
  llvm::copy(ofClass, costs.begin());
  if (kernel <= Kernel::Reduction) {
    // Which rounding holds is for the times to say.
    double arithmetic = ofClass[Arithmetic] + ofClass[TiledArithmetic];
    for (size_t term : std::initializer_list<size_t>{
             Arithmetic, TiledArithmetic, ExactArithmetic, ArithmeticBy8,
             ArithmeticBy16})
      costs[term] = arithmetic / 5;
  }
  // Starting a loop takes as long as moving some elements.
  double element = ofClass[InputElements] + ofClass[OutputElements];
  costs[Stretches] = 10 * element;
  costs[Taps] = element;
  costs[RaggedTaps] = costs[RaggedRows] = 3 * element;
  costs[FarBytes] = ofClass[SpilledElements] / 4;
  for (auto [term, cost] : llvm::enumerate(costs))
    cost *= isWork(term) ? factor : 1;
  return costs;
}

VariantTerms fitLine(const FittedFormula &formula,
                     ArrayRef<const DistinctOp *> ops) {
  static const SymmetricMatrix prior = variantPrior();
  const OpWork &first = ops.front()->work;
  Kernel kernel = kernelOf(first);
  VariantTerms costs = expectedCosts(formula.costsOf(first.type, kernel),
                                     kernel, formula.opFactor(first));
  std::vector<TimedSum> rows;
  for (const DistinctOp *op : ops) {
    TimedSum &row = rows.emplace_back(
        TimedSum{.time = op->time, .weight = op->weight / opNoise});
    VariantTerms terms =
        variantTermsOf(op->work, kernel, termsOf(op->work, kernel));
    for (auto [term, amount] : llvm::enumerate(terms))
      row.parts.emplace_back(term, amount * costs[term]);
  }
  for (auto [cost, shift] : llvm::zip_equal(costs, fitShifts(rows, prior)))
    cost = rounded(cost * std::exp(shift));
  return costs;
}

} // namespace

void fitVariants(FittedFormula &formula, ArrayRef<DistinctOp> ops) {
  std::map<std::string, std::vector<const DistinctOp *>> lines;
  for (const DistinctOp &op : ops)
    if (!op.work.variant.empty())
      lines[FittedFormula::lineNameOf(op.work, kernelOf(op.work))].push_back(
          &op);
  for (const auto &[name, members] : lines)
    formula.variants[name] = fitLine(formula, members);
}

} // namespace tac
