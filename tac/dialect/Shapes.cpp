#include "tac/dialect/Shapes.h"

#include "tac/dialect/Types.h"

namespace tac {

Shapes::Shapes(FuncOp function) {}

Shape Shapes::of(Value value) const {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  Shape shape(type ? type.getShape() : ArrayRef<int64_t>());
  llvm::replace(shape, mlir::ShapedType::kDynamic, int64_t{1});
  return shape;
}

Certainty Shapes::certainty(Value value) const {
  auto type = dyn_cast<mlir::TensorType>(value.getType());
  return !type || type.hasStaticShape() ? Certainty::Fixed
                                        : Certainty::FromInputs;
}

uint64_t Shapes::elements(Value value) const {
  return isa<mlir::TensorType>(value.getType()) ? tfl::elementCount(of(value))
                                                : 0;
}

uint64_t Shapes::bytes(Value value) const {
  return tfl::byteSize(tfl::elementTypeOf(value.getType()), elements(value));
}

void Shapes::update(Operation *op) {}

} // namespace tac
