#include "tac/passes/planning/Dataflow.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Types.h"

namespace tac {

SmallVector<Value> inputsOf(Operation *op) {
  SmallVector<Value> inputs(op->getOperands());
  for (mlir::Region &region : op->getRegions())
    region.walk([&](Operation *inner) {
      for (Value used : inner->getOperands())
        if (!region.isAncestor(used.getParentRegion()))
          inputs.push_back(used);
    });
  return inputs;
}

bool isPlaceable(Operation *op) {
  return !tfl::isConstantOp(op) && !tfl::isWeightUnpacking(op) &&
         op != &op->getBlock()->back();
}

Dataflow::Dataflow(Block &block, function_ref<bool(Operation *)> isNode) {
  for (Operation &op : block)
    if (isNode(&op))
      ops.push_back(&op);
  problem.ops.reserve(ops.size());
  tensorPositions.reserve(ops.size() + block.getNumArguments());

  auto add = [&](Value value) {
    auto [entry, isNew] = tensorPositions.try_emplace(value, tensors.size());
    if (isNew)
      tensors.push_back(value);
    return entry->second;
  };
  auto isTensor = [&](Value value) {
    return tensorPositions.contains(value) || !tfl::isConstant(value);
  };
  llvm::DenseMap<Value, unsigned> weightPositions;
  std::optional<unsigned> lastEffect;
  llvm::for_each(llvm::make_filter_range(block.getArguments(), isTensor), add);
  for (auto [position, op] : llvm::enumerate(ops)) {
    solver::Op &node = problem.ops.emplace_back();
    for (Value input : inputsOf(op)) {
      if (isTensor(input)) {
        node.inputs.push_back(add(input));
      } else if (!isa<mlir::NoneType>(input.getType())) {
        auto [entry, isNew] = weightPositions.try_emplace(
            tfl::packedWeightsOf(input), weights.size());
        if (isNew)
          weights.push_back(entry->first);
        node.weights.push_back(entry->second);
      }
    }
    for (Value output : op->getResults())
      node.outputs.push_back(add(output));
    if (!tfl::hasSideEffects(op))
      continue;
    if (lastEffect)
      node.after.push_back(*lastEffect);
    lastEffect = position;
  }

  auto outputs = llvm::map_to_vector(
      llvm::make_filter_range(block.back().getOperands(), isTensor), add);
  problem.tensors.resize(tensors.size());
  problem.weightBytes.resize(weights.size());
  for (unsigned output : outputs)
    problem.tensors[output].isOutput = true;
}

solver::Tensor *Dataflow::tensorFor(Value value) {
  auto found = tensorPositions.find(value);
  return found == tensorPositions.end() ? nullptr
                                        : &problem.tensors[found->second];
}

void Dataflow::makeBoundaryFree(Block &block) {
  for (Value input : block.getArguments())
    if (solver::Tensor *tensor = tensorFor(input))
      llvm::fill(tensor->upload, 0);
  for (Value output : block.back().getOperands())
    if (solver::Tensor *tensor = tensorFor(output);
        tensor && output.hasOneUse())
      llvm::fill(tensor->download, 0);
}

Transfer transferOf(Value value, const Shapes &shapes) {
  return {shapes.bytes(value), shapes.elements(value),
          tfl::isQuantized(value.getType())};
}

void reorder(Block &block, ArrayRef<Operation *> order) {
  SmallVector<Operation *> constants;
  llvm::DenseMap<Operation *, size_t> constantsAhead;
  for (Operation &op : block)
    if (tfl::isConstantOp(&op))
      constants.push_back(&op);
    else
      constantsAhead[&op] = constants.size();
  Operation *terminator = &block.back();
  size_t moved = 0;
  for (Operation *op : order) {
    for (; moved < constantsAhead[op]; ++moved)
      constants[moved]->moveBefore(terminator);
    op->moveBefore(terminator);
  }
}

} // namespace tac
