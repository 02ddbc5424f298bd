#include "tac/passes/rewrites/Substitution.h"

#include "tac/dialect/Constants.h"
#include "tac/passes/planning/Dataflow.h"

#include "llvm/ADT/SetVector.h"

namespace tac {
namespace {

bool isTrusted(Value value, const Shapes &shapes) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    return isa<mlir::NoneType>(value.getType());
  if (Operation *producer = value.getDefiningOp();
      producer && tfl::isConstantOp(producer))
    return !producer->getAttr("s_param") && !tfl::isOpaque(producer);
  // Old converters store one shape for a tensor whose size varies.
  std::optional<Shape> invariant = shapes.invariant(value);
  return invariant && llvm::equal(type.getShape(), *invariant,
                                  [](int64_t declared, int64_t actual) {
                                    return declared == dynamicSize ||
                                           declared == actual;
                                  });
}

bool isReshape(Operation *op) {
  return tfl::kindOf(op) == tfl::OpKind::Reshape;
}

} // namespace

bool isRewritable(Operation *op, const Shapes &shapes) {
  auto trusted = [&](Value value) { return isTrusted(value, shapes); };
  return !tfl::isOpaque(op) && !tfl::hasSideEffects(op) &&
         llvm::all_of(op->getOperands(), trusted) &&
         llvm::all_of(op->getResults(), trusted);
}

Substitution::Substitution(Operation *op, const Rewrite &rewrite,
                           Shapes &shapes)
    : op(op), previous(op->getPrevNode()) {
  Emitter emit(op);
  inEffect = takeOver(rewrite.replaceOp(op, emit), emit);
  if (!inEffect)
    return;
  for (Operation *made : newOps())
    shapes.update(made);
  simplify();
}

bool Substitution::takeOver(Replacement values, Emitter &emit) {
  if (values.size() != op->getNumResults() || op->use_empty())
    return false;
  for (auto [i, result] : llvm::enumerate(op->getResults())) {
    Value &value = values[i];
    if (!value || value.getType() != result.getType())
      return false;
    // The plan has a tensor for each result, and it may be a model's output.
    if (tfl::isConstant(value) ||
        !llvm::is_contained(emit.emitted(), value.getDefiningOp()) ||
        llvm::is_contained(ArrayRef(values).take_front(i), value))
      value = emit.copy(value);
    if (!value)
      return false;
  }
  // An op with several results has one location for each.
  auto fused = dyn_cast<mlir::FusedLoc>(op->getLoc());
  for (auto [i, result, value] : llvm::enumerate(op->getResults(), values)) {
    if (fused && fused.getLocations().size() == values.size())
      value.getDefiningOp()->setLoc(fused.getLocations()[i]);
    for (mlir::OpOperand &use : result.getUses())
      uses.emplace_back(&use, result);
    result.replaceAllUsesWith(value);
  }
  operands.assign(op->operand_begin(), op->operand_end());
  for (mlir::OpOperand &operand : op->getOpOperands())
    operand.drop();
  return true;
}

Substitution::~Substitution() {
  if (!op)
    return;
  for (auto [use, result] : llvm::reverse(uses))
    use->set(result);
  for (auto [i, operand] : llvm::enumerate(operands))
    op->setOperand(i, operand);
  while (op->getPrevNode() != previous)
    op->getPrevNode()->erase();
}

SmallVector<Operation *> Substitution::newOps() const {
  SmallVector<Operation *> ops;
  for (Operation *made = previous ? previous->getNextNode()
                                  : &op->getBlock()->front();
       made != op; made = made->getNextNode())
    ops.push_back(made);
  return ops;
}

SmallVector<Operation *> Substitution::pieces() const {
  return llvm::filter_to_vector(newOps(), isPlaceable);
}

void Substitution::simplify() {
  SmallVector<Operation *> ops = newOps();
  llvm::SmallPtrSet<Operation *, 8> reshapes;
  for (Operation *made : llvm::make_filter_range(ops, isReshape)) {
    if (Operation *producer = made->getOperand(0).getDefiningOp();
        reshapes.contains(producer))
      made->setOperand(0, producer->getOperand(0));
    reshapes.insert(made);
  }
  for (Operation *made : llvm::reverse(ops))
    if (made->use_empty())
      made->erase();
}

SmallVector<Value> Substitution::keep() {
  std::exchange(op, nullptr)->erase();
  return std::move(operands);
}

void eraseUnusedConstants(ArrayRef<Value> values) {
  llvm::SmallSetVector<Operation *, 4> candidates;
  for (Value value : values)
    if (Operation *producer = value.getDefiningOp();
        producer && tfl::isConstant(value))
      candidates.insert(producer);
  while (!candidates.empty()) {
    Operation *constant = candidates.pop_back_val();
    if (!constant->use_empty())
      continue;
    for (Value packed : constant->getOperands())
      candidates.insert(packed.getDefiningOp());
    constant->erase();
  }
}

} // namespace tac
