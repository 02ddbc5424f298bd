// A quantised function, computed in float.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

/// Makes the ops compute in float, between a dequantise of each input and a
/// quantise of each output. This changes results. Fails, leaving the function
/// as it was, if an op has no float form that we know.
mlir::LogicalResult convertToFloatView(FuncOp function);

} // namespace tac
