#include "tac/passes/split/Crossing.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Types.h"
#include "tac/passes/planning/Dataflow.h"

namespace tac {
namespace {

using tfl::OpKind;

/// The operand that a loop hands back unchanged as `result`, or null.
Value passedThroughLoop(mlir::OpResult result) {
  Operation *loop = result.getOwner();
  unsigned position = result.getResultNumber();
  if (tfl::kindOf(loop) != OpKind::While || position >= loop->getNumOperands())
    return nullptr;
  auto body = mlir::SymbolTable::lookupNearestSymbolFrom<FuncOp>(
      loop, tfl::calleesOf(loop).back());
  bool unchanged =
      body && !body.isExternal() &&
      position < std::min(body.getNumArguments(), body.getNumResults()) &&
      body.front().back().getOperand(position) == body.getArgument(position);
  return unchanged ? loop->getOperand(position) : nullptr;
}

} // namespace

bool isResource(Type type) {
  return tfl::elementTypeOf(type) == tfl::ElementType::Resource;
}

bool isPlainData(Value value) {
  return !isResource(value.getType()) &&
         tfl::elementTypeOf(value.getType()) != tfl::ElementType::Variant;
}

Operation *remakerOf(Value value) {
  if (tfl::isConstant(value))
    return value.getDefiningOp();
  while (value && isResource(value.getType()) && value.getDefiningOp()) {
    OpKind kind = tfl::kindOf(value.getDefiningOp());
    if (kind == OpKind::VarHandle || kind == OpKind::Hashtable)
      return value.getDefiningOp();
    value = passedThroughLoop(cast<mlir::OpResult>(value));
  }
  return nullptr;
}

bool mayWriteVariables(Operation *op) {
  static constexpr OpKind writers[] = {OpKind::Lstm,
                                       OpKind::UnidirectionalSequenceLstm,
                                       OpKind::BidirectionalSequenceLstm,
                                       OpKind::Rnn,
                                       OpKind::UnidirectionalSequenceRnn,
                                       OpKind::BidirectionalSequenceRnn,
                                       OpKind::Svdf,
                                       OpKind::Custom,
                                       OpKind::Unknown};
  return llvm::is_contained(writers, tfl::kindOf(op));
}

void forEachBond(ArrayRef<Operation *> ops,
                 function_ref<void(Operation *, Operation *)> bond) {
  // A variable tensor lives in the file of the op that uses it first.
  llvm::DenseMap<Value, Operation *> keepers;
  for (Operation *op : ops)
    for (Value input : inputsOf(op)) {
      Operation *maker = input.getDefiningOp();
      if (!maker)
        continue;
      if (tfl::isVariable(input)) {
        auto [keeper, isFirst] = keepers.try_emplace(input, op);
        if (!isFirst && mayWriteVariables(op))
          bond(keeper->second, op);
      } else if (!isPlainData(input) && !remakerOf(input)) {
        bond(maker, op);
      }
    }
}

} // namespace tac
