// Rewrites of several ops, kept only if the whole plan gets cheaper.
#pragma once

#include "tac/passes/planning/PlanFunction.h"

namespace tac {

/// `current` is the plan of `function` as it stands. Afterwards the function's
/// body is the cheapest form that was found, `current` is its plan, and the
/// rewrites that were kept have been added to that plan's list.
Error applyGraphRewrites(FuncOp function, const PlanningContext &context,
                         PlannedFunction &current);

} // namespace tac
