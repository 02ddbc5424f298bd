// A chain of reshapes and transposes, and the shortest one that does the same.
#pragma once

#include "tac/passes/rewrites/GraphPatterns.h"

namespace tac {

/// The rank that most devices stop at.
constexpr size_t deviceRank = 4;

/// Whether the op only reshapes or transposes its first operand, and may go.
bool isLayoutOp(Operation *op, const GraphScope &scope);

/// Roughly what such an op costs: a transpose moves each element on its own.
unsigned weightOf(Operation *op);

/// Transposes of `deviceRank` at most, with reshapes around them where needed.
class LayoutRoute {
public:
  /// For layout ops that each read the one before. Nothing if their reshapes
  /// cut across their transposes, or if more than one size is dynamic.
  static std::optional<LayoutRoute> find(ArrayRef<Operation *> chain,
                                         const Shapes &shapes);

  unsigned weight() const;
  Value emit(Value source, Emitter &emit) const;

  struct Step {
    Shape shape;
    Shape permutation;
  };
  Shape from, to;
  SmallVector<Step, 1> steps;
};

Shape permuted(ArrayRef<int64_t> items, ArrayRef<int64_t> permutation);
Shape inverseOf(ArrayRef<int64_t> permutation);

} // namespace tac
