// Planning every function of a module, and carrying the plans out.
#pragma once

#include "tac/passes/Target.h"
#include "tac/plan/Plan.h"

namespace tac {

/// Leaves the module flat: in plan order, rewritten and tagged. After an error
/// it is valid but may be partly changed.
Expected<Plan> planModule(ModuleOp module, const Target &target);

} // namespace tac
