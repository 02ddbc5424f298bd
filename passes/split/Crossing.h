// What can pass from one file of a split model to another, and what cannot.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

bool isResource(Type type);

/// Whether an app can read the value from one file and hand it to the next.
bool isPlainData(Value value);

/// The op of which a copy gives `value` too, wherever it runs; or null.
Operation *remakerOf(Value value);

/// Whether the op may change the variable tensors among its operands.
bool mayWriteVariables(Operation *op);

/// Calls `bond` for each pair of ops that must be in one file, because of a
/// value that they share. `ops` are the placeable ones of a block, in order.
void forEachBond(ArrayRef<Operation *> ops,
                 function_ref<void(Operation *, Operation *)> bond);

} // namespace tac
