// Rewrites of broadcasts, both those within an op and those that are one.
#include "tac/passes/rewrites/OpCatalog.h"

namespace tac {
namespace {

using tfl::OpKind;

/// Repeats the dimensions of 1 that `shape` has longer. Null if it takes the
/// run to tell which those are.
Value tileTo(Emitter &emit, Value input, ArrayRef<int64_t> shape) {
  if (!isMovable(input) || rankOf(input) > std::ssize(shape))
    return nullptr;
  Shape multiples;
  for (auto [from, to] :
       llvm::zip(padFront(dimsOf(input), shape.size(), 1), shape)) {
    if (to == dynamicSize || (from != to && from != 1))
      return nullptr;
    multiples.push_back(from == to ? 1 : to);
  }
  Value raised = raiseRank(emit, input, shape.size());
  if (productOf(multiples) == 1)
    return raised;
  return emit.op(OpKind::Tile, tfl::withShape(input.getType(), shape),
                 {raised, emit.ints(multiples)});
}

/// The op again, if `change` gives another value for one of its operands.
Replacement withOperands(Operation *op, Emitter &emit,
                         function_ref<Value(Value)> change) {
  SmallVector<Value, 3> operands;
  for (Value operand : op->getOperands())
    operands.push_back(change(operand));
  if (llvm::equal(operands, op->getOperands()))
    return {};
  return {emit.like(op, op->getResult(0).getType(), operands)};
}

Replacement equalRanks(Operation *op, Emitter &emit) {
  return withOperands(op, emit, [&](Value operand) {
    return raiseRank(emit, operand, rankOf(op->getResult(0)));
  });
}

Replacement explicitBroadcast(Operation *op, Emitter &emit) {
  // These treat NaN in one way when they broadcast, and otherwise in another.
  OpKind kind = tfl::kindOf(op);
  if ((kind == OpKind::Maximum || kind == OpKind::Minimum) &&
      isFloat32(op->getResult(0)))
    return {};
  return withOperands(op, emit, [&](Value operand) {
    return tileTo(emit, operand, dimsOf(op->getResult(0)));
  });
}

Replacement broadcastToTile(Operation *op, Emitter &emit) {
  return {tileTo(emit, op->getOperand(0), dimsOf(op->getResult(0)))};
}

Replacement tileToConcat(Operation *op, Emitter &emit) {
  Value tiled = op->getOperand(0);
  auto multiples = tfl::constantInts(op->getOperand(1));
  if (!multiples || std::ssize(*multiples) != rankOf(tiled))
    return {};
  for (auto [axis, multiple] : llvm::enumerate(*multiples)) {
    if (multiple < 1 || multiple > maxJoined)
      return {};
    tiled = emit.concatenate(SmallVector<Value>(multiple, tiled), axis);
  }
  return asResult(op, emit, tiled);
}

} // namespace

std::vector<Rewrite> broadcastRewrites() {
  std::vector<OpKind> broadcasting = {
      OpKind::Add,      OpKind::Sub,
      OpKind::Mul,      OpKind::Div,
      OpKind::Maximum,  OpKind::Minimum,
      OpKind::Pow,      OpKind::FloorDiv,
      OpKind::FloorMod, OpKind::SquaredDifference,
      OpKind::Equal,    OpKind::NotEqual,
      OpKind::Less,     OpKind::LessEqual,
      OpKind::Greater,  OpKind::GreaterEqual,
      OpKind::SelectV2};
  return {
      {"equal-ranks", "The operands of an elementwise op get the same rank",
       broadcasting, equalRanks},
      {"explicit-broadcast",
       "The operands of an elementwise op are tiled to the same shape",
       broadcasting, explicitBroadcast},
      {"broadcast-to-tile",
       "BROADCAST_TO becomes RESHAPE and TILE",
       {OpKind::BroadcastTo},
       broadcastToTile},
      {"tile-to-concat",
       "TILE becomes CONCATENATION",
       {OpKind::Tile},
       tileToConcat},
  };
}

} // namespace tac
