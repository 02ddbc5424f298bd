// What an op in a block depends on.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

/// The op's operands, then the values from outside that its regions use.
SmallVector<Value> inputsOf(Operation *op);

/// Whether a plan places the op: it is not a constant, a terminator, or the
/// unpacking of weights, which goes with its consumers.
bool isPlaceable(Operation *op);

} // namespace tac
