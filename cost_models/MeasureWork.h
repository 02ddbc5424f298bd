// The work of an op in the IR.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/dialect/Shapes.h"

namespace tac {

/// Knows the builtin ops, tf.Conv2D, tf.DepthwiseConv2dNative, tf.MatMul, and
/// ops with the WorkInterface. Any other op counts one operation for each
/// element that it reads or writes. Bodies of loops, calls and composites are
/// not included. The result's name lives as long as the MLIR context.
OpWork measureWork(Operation *op, const Shapes &shapes);

} // namespace tac
