#include "tac/passes/planning/Dependencies.h"

#include "tac/dialect/Constants.h"

#include "mlir/Transforms/RegionUtils.h"

namespace tac {

SmallVector<Value> inputsOf(Operation *op) {
  SmallVector<Value> inputs(op->getOperands());
  mlir::visitUsedValuesDefinedAbove(
      op->getRegions(),
      [&](mlir::OpOperand *use) { inputs.push_back(use->get()); });
  return inputs;
}

bool isPlaceable(Operation *op) {
  return !tfl::isConstantOp(op) && !tfl::isWeightUnpacking(op) &&
         op != &op->getBlock()->back();
}

} // namespace tac
