// Loops, branches and calls, between TensorFlow's forms and the flat ones.
//
// In the flat form, which the reader makes and the planner and the writer need,
// `tfl.while` and `tfl.if` name functions as a .tflite file names subgraphs.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac::tfl {

/// Turns the regions of `tfl.while` and `tfl.if` into functions, replaces each
/// `tfl.control_node` by its ops, and inlines raised partitions.
Error flattenControlFlow(ModuleOp module);

/// Gives `tfl.while` and `tfl.if` regions that call their functions, as
/// TensorFlow does, wherever the types of a call would agree.
void restoreRegions(ModuleOp module);

/// Replaces `call` by a copy of the body of `callee`, which must be one block.
/// The ops of a raised partition keep it in their tags. Returns the new ops.
Expected<SmallVector<Operation *>> inlineBody(Operation *call, FuncOp callee);

/// Inlines the calls that `select` picks, and erases the private functions
/// that this leaves unused.
Error inlineCalls(ModuleOp module,
                  function_ref<bool(Operation *call, FuncOp callee)> select);

} // namespace tac::tfl
