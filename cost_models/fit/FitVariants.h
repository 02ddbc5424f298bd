// Gives each variant of an op that was timed on a CPU a line of its own costs.
#pragma once

#include "tac/cost_models/fit/FitCorrection.h"

namespace tac {

/// Each line starts from what `formula` has for the op's class.
void fitVariants(FittedFormula &formula, ArrayRef<DistinctOp> ops);

} // namespace tac
