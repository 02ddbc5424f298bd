// The size at which each tensor will run, also where its type leaves that open.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/dialect/Numbers.h"

namespace tac {

using Shape = SmallVector<int64_t, 5>;

/// On an argument or an op: the shape that the file stores for a tensor with
/// dynamic dimensions, where those are not all 1. An op has one for each
/// result.
constexpr StringLiteral storedShapeAttr = "tfl.stored_shape";

/// Whether the type leaves no size open. One that is no tensor has none.
inline bool isStatic(Type type) {
  auto tensor = dyn_cast<mlir::TensorType>(type);
  return !tensor || tensor.hasStaticShape();
}

enum class Certainty : uint8_t {
  /// The same in every run.
  Fixed,
  /// Follows from the sizes assumed for inputs with dynamic dimensions.
  FromInputs,
  /// Depends on the data, or cannot be worked out; the shape is a guess.
  Guessed
};

class Shapes {
public:
  /// Knows only what types and stored shapes say.
  Shapes() = default;
  /// Propagates the shapes of the function's inputs through its ops.
  explicit Shapes(FuncOp function);

  /// No dimension is dynamic, and an unknown one is never 0.
  Shape of(Value value) const;
  Certainty certainty(Value value) const;
  /// Both are 0 for `none`, and saturate.
  uint64_t elements(Value value) const;
  uint64_t bytes(Value value) const;

  /// What a rewrite may rely on: the shape, with ShapedType::kDynamic wherever
  /// a run could differ. Nothing if even the rank is in doubt, or if the tensor
  /// follows from one whose type contradicts what its op computes.
  std::optional<Shape> invariant(Value value) const;

  /// The shape, with how far each size can be relied on.
  Dimensions dimensions(Value value) const;
  /// The elements of a tensor small enough to describe a shape. Those that
  /// depend on the data are guesses. Nothing for a larger one.
  std::optional<Numbers> values(Value value) const;

  /// Works out the results of an op that is new or has changed.
  void update(Operation *op);

private:
  /// Kept only for a value of which its type does not say everything.
  struct Inferred {
    /// Tells the value from a later one at the same address.
    Type type;
    Dimensions dimensions;
    std::vector<Number> values;
  };

  const Inferred *find(Value value) const;
  void evaluateIfSmall(mlir::OpResult result, const Dimensions &shape);

  llvm::DenseMap<Value, Inferred> inferred;
  uint32_t symbols = 0;
};

} // namespace tac
