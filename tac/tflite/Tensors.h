// A Tensor table, to and from an MLIR type.
#pragma once

#include "tac/dialect/Dialect.h"
#include "tac/dialect/Shapes.h"
#include "tac/tflite/TableBuilder.h"

namespace tac::tflite {

/// The shape that the table declares, with dynamic dimensions where its
/// signature has them. Nothing if the rank is unknown.
std::optional<Shape> declaredShape(Table tensor, bool isConstant);

/// Fails if the shape is beyond the limits.
Expected<mlir::TensorType> readType(MLIRContext *context, Table tensor,
                                    bool isConstant);

/// The value for `storedShapeAttr`; null where the type says it all.
Attribute readStoredShape(Table tensor, mlir::TensorType type);

tfl::SparsityAttr readSparsity(MLIRContext *context, Table sparsity);

/// Sets the shape, with `stored` for the dynamic dimensions.
void writeShape(mlir::TensorType type, ArrayRef<int64_t> stored,
                TableEdit &tensor);

/// Sets the element type and the quantisation of a new table.
Error writeElementType(mlir::TensorType type, TableBuilder &builder,
                       TableEdit &tensor);

Reference writeSparsity(tfl::SparsityAttr sparsity, TableBuilder &builder);

} // namespace tac::tflite
