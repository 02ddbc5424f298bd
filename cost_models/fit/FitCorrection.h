// Learns what a weighted sum of terms leaves unexplained in measured op times.
#pragma once

#include "tac/cost_models/FittedFormula.h"

namespace tac {

/// All the measurements of one op.
struct DistinctOp {
  OpWork work;
  double time;
  double weight;
};

/// Gives `formula`, which has only costs, its op factors, a CPU's variants and,
/// if there are enough ops to learn from, its trees.
void fitCorrection(FittedFormula &formula, ArrayRef<DistinctOp> ops,
                   bool isHost);

} // namespace tac
