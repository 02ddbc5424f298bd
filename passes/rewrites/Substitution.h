// New ops standing in for one op, until they are kept or taken back.
#pragma once

#include "tac/hardwares/Rewrite.h"

namespace tac {

/// Whether rewrites may be asked about the op: tac knows all about it, it has
/// no side effect, and its types can be trusted.
bool isRewritable(Operation *op, const Shapes &shapes);

/// While it lasts, the graph reads as if the op had been replaced, because
/// support rules may look at an op's neighbours. The new ops may be replaced in
/// turn.
class Substitution {
public:
  Substitution(Operation *op, const Rewrite &rewrite, Shapes &shapes);
  /// Puts everything back as it was, unless `keep` was called.
  ~Substitution();
  Substitution(const Substitution &) = delete;
  Substitution &operator=(const Substitution &) = delete;

  /// Whether the rewrite applied. Nothing else may be called if not.
  explicit operator bool() const { return inEffect; }

  /// The new ops that a plan places, in order.
  SmallVector<Operation *> pieces() const;

  /// Joins reshapes that follow one another, and erases what nothing reads.
  void simplify();

  /// Erases the op. Returns the values that it read.
  SmallVector<Value> keep();

private:
  SmallVector<Operation *> newOps() const;
  bool takeOver(Replacement values, Emitter &emit);

  Operation *op;
  /// The new ops lie between this one, which may be null, and `op`.
  Operation *previous;
  SmallVector<Value> operands;
  SmallVector<std::pair<mlir::OpOperand *, Value>> uses;
  bool inEffect = false;
};

/// Erases the constants among `values` that nothing reads any more, with the
/// ops that unpack them.
void eraseUnusedConstants(ArrayRef<Value> values);

} // namespace tac
