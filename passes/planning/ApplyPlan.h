// Carrying out the plan of one function.
#pragma once

#include "tac/passes/planning/PriceFunction.h"

namespace tac {

/// Verifies the plan, then puts the ops in its order, applies the rewrites that
/// it chose, and tags every op with its device, type and partition.
Error applyPlan(FuncOp function, const PlannedFunction &planned,
                const PlanningContext &context);

} // namespace tac
