// Computing an op's result ahead of a run, for shape inference and for folding.
#pragma once

#include "tac/dialect/Shapes.h"

namespace tac {

/// The elements of a plain constant of booleans, integers or float32.
std::optional<Numbers> constantElements(Value value);

/// The bytes that a file stores for such elements.
std::string storedBytes(ArrayRef<Number> elements, Type type);

using ElementSource = function_ref<std::optional<Numbers>(Value)>;

/// The elements of `result` as LiteRT computes them, given those of the
/// operands. Nothing if the op is not one that we evaluate, or if kernels could
/// disagree: on overflow, division by zero, NaN or infinity. The caller bounds
/// the size of the result.
std::optional<Numbers> evaluate(mlir::OpResult result, const Shapes &shapes,
                                ElementSource elementsOf);

} // namespace tac
