// The prices of ops and of raised functions, for IR that is already tagged.
#pragma once

#include "tac/passes/Target.h"

namespace tac {

/// The position in the target of the device that `op` is tagged with.
Expected<unsigned> taggedDevice(Operation *op, const Target &target);

/// The sum over a function's ops, without constants, quantise and dequantise.
double functionCost(FuncOp function, const Hardware &hardware);

} // namespace tac
