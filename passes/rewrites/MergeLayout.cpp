// Reshapes and transposes that merge or cancel, also across elementwise ops.

#include "tac/dialect/Constants.h"
#include "tac/dialect/ShapeRules.h"
#include "tac/dialect/Types.h"
#include "tac/passes/rewrites/LayoutChain.h"

namespace tac {
namespace {

using tfl::OpKind;

/// These keep the work for each op constant.
constexpr size_t maxChain = 8, maxLookAhead = 32;

bool isTranspose(Operation *op) { return tfl::kindOf(op) == OpKind::Transpose; }

bool changesLayout(Operation *op) {
  return isTranspose(op) || isReshaping(tfl::kindOf(op));
}

bool allUsers(Value value, function_ref<bool(Operation *)> holds) {
  return llvm::hasNItemsOrLess(value.getUses(), maxLookAhead) &&
         llvm::all_of(value.getUsers(), holds);
}

bool pays(const LayoutRoute &route, ArrayRef<Operation *> chain) {
  unsigned freed = weightOf(chain.back());
  for (Operation *op : llvm::reverse(chain.drop_back())) {
    if (!op->hasOneUse())
      // It goes too, once each of its readers has bypassed it.
      return route.weight() < freed ||
             (route.weight() == freed && route.from.size() <= deviceRank &&
              allUsers(op->getResult(0), changesLayout));
    freed += weightOf(op);
  }
  return route.weight() < freed;
}

Value mergeChain(Operation *op, const GraphScope &scope, Emitter &emit) {
  SmallVector<Operation *, maxChain> chain = {op};
  auto previous = [&] { return chain.front()->getOperand(0).getDefiningOp(); };
  while (chain.size() < maxChain && isLayoutOp(previous(), scope))
    chain.insert(chain.begin(), previous());
  for (ArrayRef<Operation *> tail = chain; !tail.empty();
       tail = tail.drop_front())
    if (auto route = LayoutRoute::find(tail, scope.shapes);
        route && pays(*route, tail))
      return route->emit(tail.front()->getOperand(0), emit);

  // Two transposes make one however many sizes are dynamic.
  Operation *inner = chain.size() > 1 ? chain.end()[-2] : nullptr;
  if (!isTranspose(op) || !isTranspose(inner))
    return nullptr;
  Shape both = permuted(*permutationOf(inner, scope.shapes),
                        *permutationOf(op, scope.shapes));
  return inner->hasOneUse() || llvm::is_sorted(both)
             ? emit.transpose(inner->getOperand(0), both)
             : nullptr;
}

bool isSingle(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && productOf(type.getShape()) == 1;
}

/// Whether a layout op that is moved past `op` may get to one that it merges
/// with. A reshape cannot pass a broadcast.
bool leadsToMerge(Operation *op, bool transposes) {
  auto passes = [&](Operation *user) {
    if (transposes)
      return isElementwise(tfl::kindOf(user)) || isReshaping(tfl::kindOf(user));
    return isElementwise(tfl::kindOf(user)) &&
           llvm::all_of(user->getOperands(), [&](Value operand) {
             return isSingle(operand) ||
                    operand.getType() == user->getResult(0).getType();
           });
  };
  SmallVector<Operation *, maxLookAhead> reached = {op};
  size_t steps = 0;
  for (size_t i = 0; i < reached.size(); ++i)
    for (Operation *user : reached[i]->getUsers()) {
      if (transposes ? isTranspose(user) : changesLayout(user))
        return true;
      if (++steps > maxLookAhead)
        return false;
      if (passes(user))
        reached.push_back(user);
    }
  return false;
}

/// What `operand` would be before the transpose that `layout` is; null if that
/// takes a transpose in every run.
Value beforeTranspose(Value operand, Operation *layout, const GraphScope &scope,
                      Emitter &emit) {
  Shape permutation = *permutationOf(layout, scope.shapes);
  if (Operation *producer = operand.getDefiningOp();
      isTranspose(producer) && isLayoutOp(producer, scope) &&
      permutationOf(producer, scope.shapes) == permutation)
    return producer->getOperand(0);
  if (isSingle(operand))
    return operand;
  Shape dims(dimsOf(operand)), inverse = inverseOf(permutation);
  dims.insert(dims.begin(), permutation.size() - dims.size(), 1);
  bool onlyMovesOnes = llvm::is_sorted(llvm::filter_to_vector(
      inverse, [&](int64_t axis) { return dims[axis] != 1; }));
  if (onlyMovesOnes && ArrayRef(dims) != dimsOf(layout->getResult(0)))
    return emit.reshape(operand, permuted(dims, inverse));
  return tfl::isConstant(operand)
             ? emit.transpose(emit.reshape(operand, dims), inverse)
             : nullptr;
}

/// Whether a dynamic size, if there is one, is the batch and stays so.
bool keepsBatch(ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  if (productOf(from) != dynamicSize)
    return true;
  return !to.empty() && productOf(from.drop_front()) != dynamicSize &&
         productOf(from.drop_front()) == productOf(to.drop_front());
}

Value beforeReshape(Value operand, Operation *layout, const GraphScope &scope,
                    Emitter &emit) {
  ArrayRef<int64_t> from = dimsOf(layout->getOperand(0)),
                    to = dimsOf(layout->getResult(0));
  Operation *producer = operand.getDefiningOp();
  if (producer == layout)
    return layout->getOperand(0);
  if (isSingle(operand))
    return dimsOf(operand).size() <= from.size() ? operand
                                                 : emit.reshape(operand, {});
  if (dimsOf(operand) != to || !keepsBatch(from, to))
    return nullptr;
  if (tfl::isConstant(operand))
    return emit.reshape(operand, from);
  return isReshaping(tfl::kindOf(producer)) && isLayoutOp(producer, scope) &&
                 dimsOf(producer->getOperand(0)) == from
             ? producer->getOperand(0)
             : nullptr;
}

/// QUANTIZE rounds ties one way in its vector loop and another in its tail, and
/// whether MAXIMUM keeps a NaN depends on which axis is broadcast.
bool dependsOnLayout(Operation *op) {
  OpKind kind = tfl::kindOf(op);
  Value result = op->getResult(0);
  if (kind != OpKind::Maximum && kind != OpKind::Minimum)
    return kind == OpKind::Quantize;
  return tfl::isFloat(tfl::elementTypeOf(result.getType())) &&
         llvm::any_of(op->getOperands(), [&](Value operand) {
           return !isSingle(operand) && dimsOf(operand) != dimsOf(result);
         });
}

/// Runs an elementwise op before `layout`, which gives one of its operands.
Value sinkPast(Operation *op, Operation *layout, const GraphScope &scope,
               Emitter &emit) {
  bool transposes = isTranspose(layout);
  if (!leadsToMerge(op, transposes) || !isLayoutOp(layout, scope) ||
      !scope.mayReshape(op) || (transposes && dependsOnLayout(op)))
    return nullptr;
  Value result = op->getResult(0);
  ArrayRef<int64_t> from = dimsOf(layout->getOperand(0));
  if (dimsOf(layout->getResult(0)) != dimsOf(result) ||
      from.size() > deviceRank || !isMovable(result) ||
      !allUsers(layout->getResult(0), [](Operation *user) {
        return isElementwise(tfl::kindOf(user)) || changesLayout(user);
      }))
    return nullptr;
  SmallVector<Value, 3> operands;
  for (Value operand : op->getOperands()) {
    if (tfl::isPerChannel(operand.getType()))
      return nullptr;
    operands.push_back((transposes ? beforeTranspose : beforeReshape)(
        operand, layout, scope, emit));
  }
  Value moved = emit.like(op, tfl::withShape(result.getType(), from), operands);
  return transposes
             ? emit.transpose(moved, *permutationOf(layout, scope.shapes))
             : emit.reshape(moved, dimsOf(result));
}

} // namespace

Replacement mergeLayout(Operation *op, const GraphScope &scope, Emitter &emit) {
  if (!isElementwise(tfl::kindOf(op)))
    return {isLayoutOp(op, scope) ? mergeChain(op, scope, emit) : nullptr};
  for (Value operand : op->getOperands())
    if (Operation *layout = operand.getDefiningOp(); changesLayout(layout))
      if (Value result = sinkPast(op, layout, scope, emit))
        return {result};
  return {};
}

} // namespace tac
