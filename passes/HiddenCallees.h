// Keeping MLIR's own passes from erasing functions that are still called.
#pragma once

#include "mlir/Pass/PassManager.h"

namespace tac {

/// MLIR does not see a callee that is named by a plain string, as CALL_ONCE's
/// is, or in the properties of an unregistered op, as `tf.If`'s are. This shows
/// those to the inliner and to symbol DCE while they run.
void protectHiddenCallees(mlir::PassManager &passes);

} // namespace tac
