// From the IR back to the tables of the file that it was read from.
#pragma once

#include "tac/dialect/Ops.h"
#include "tac/tflite/Source.h"

namespace tac::tflite {

struct TensorOrigin {
  int32_t subgraph;
  int32_t index;
};

/// The tensor of `source` that the value stands for, if any.
std::optional<TensorOrigin> originOf(Value value, const Source &source);

/// The location for an argument that stands for the tensor. It prints as
/// `name`.
Location tensorLocation(TensorOrigin origin, Location name);

/// The subgraph that the function was read from, if any.
std::optional<int32_t> subgraphOf(FuncOp function);
Location subgraphLocation(int32_t subgraph, Location name);

} // namespace tac::tflite
