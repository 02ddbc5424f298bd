// A block's ops and what they depend on, numbered as the solver wants them.
#pragma once

#include "tac/dialect/Shapes.h"
#include "tac/hardwares/Hardware.h"

namespace tac {

/// The op's operands, then the values from outside that its regions use.
SmallVector<Value> inputsOf(Operation *op);

/// Whether a plan places the op: it is not a constant, a terminator, or the
/// unpacking of weights, which goes with its consumers.
bool isPlaceable(Operation *op);

struct Dataflow {
  /// Of the ops that `isNode` picks; every other op must be a constant, or
  /// unpack one.
  Dataflow(Block &block, function_ref<bool(Operation *)> isNode);

  /// Has ops, tensors and the number of weights, but no devices and no prices.
  /// Ops with side effects are chained in their present order.
  solver::Problem problem;
  /// In the problem's order.
  std::vector<Operation *> ops;
  std::vector<Value> tensors, weights;
  llvm::DenseMap<Value, unsigned> tensorPositions;

  /// Null for a constant.
  solver::Tensor *tensorFor(Value value);
  /// Makes inputs free to read, and outputs that nothing else reads free to
  /// give.
  void makeBoundaryFree(Block &block);
};

/// What crossing a partition's boundary moves.
Transfer transferOf(Value value, const Shapes &shapes);

/// Puts the ops, all of the block's but its constants and terminator, in this
/// order. A constant stays ahead of every op that it was ahead of.
void reorder(Block &block, ArrayRef<Operation *> order);

} // namespace tac
