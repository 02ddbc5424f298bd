#include "tac/passes/transforms/Costs.h"

#include "tac/cost_models/MeasureWork.h"
#include "tac/dialect/Constants.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/transforms/TacPass.h"

namespace tac {
namespace {

void setCost(Operation *op, double cost) {
  op->setDiscardableAttr(costAttr, mlir::Builder(op).getF32FloatAttr(cost));
}

struct ComputeCostPass : TacPass<ComputeCostPass> {
  static constexpr StringLiteral flag = "tfl-compute-cost";
  static constexpr StringLiteral summary = "Set tac.cost on raised functions";
  using TacPass::TacPass;

  Error run(Operation *root) {
    TAC_ASSIGN(auto target, loadWholeTarget(environment));
    for (FuncOp function : functionsIn(root)) {
      if (!function->hasAttr(interfaceNameAttr))
        continue;
      TAC_ASSIGN(unsigned device, taggedDevice(function, *target));
      setCost(function, functionCost(function, target->hardware(device)));
    }
    return Error::success();
  }
};

struct OpCostPass : TacPass<OpCostPass> {
  static constexpr StringLiteral flag = "tfl-get-op-cost";
  static constexpr StringLiteral summary =
      "Set tac.cost on ops that have a device";
  using TacPass::TacPass;

  Error run(Operation *root) {
    TAC_ASSIGN(auto target, loadWholeTarget(environment));
    for (FuncOp function : functionsIn(root)) {
      SmallVector<Operation *> tagged;
      function.getBody().walk([&](Operation *op) {
        if (op->getDiscardableAttr(deviceAttr) && !isa<CallOp>(op))
          tagged.push_back(op);
      });
      Shapes shapes(function);
      for (Operation *op : tagged) {
        TAC_ASSIGN(unsigned device, taggedDevice(op, *target));
        setCost(op,
                target->hardware(device).opCost(op, measureWork(op, shapes)));
      }
    }
    return Error::success();
  }
};

} // namespace

Expected<unsigned> taggedDevice(Operation *op, const Target &target) {
  Expected<unsigned> device = target.profile.find(tagOf(op, deviceAttr));
  if (device)
    return device;
  return inContext(tfl::describeOp(op), device.takeError());
}

double functionCost(FuncOp function, const Hardware &hardware) {
  Shapes shapes(function);
  double total = 0;
  function.getBody().walk([&](Operation *op) {
    tfl::OpKind kind = tfl::kindOf(op);
    if (!tfl::isConstantOp(op) && op != &op->getBlock()->back() &&
        !isa<CallOp>(op) && kind != tfl::OpKind::Quantize &&
        kind != tfl::OpKind::Dequantize)
      total += hardware.opCost(op, measureWork(op, shapes));
  });
  return total;
}

std::unique_ptr<mlir::Pass> createComputeCostPass(PassEnvironment environment) {
  return std::make_unique<ComputeCostPass>(std::move(environment));
}

std::unique_ptr<mlir::Pass> createOpCostPass(PassEnvironment environment) {
  return std::make_unique<OpCostPass>(std::move(environment));
}

} // namespace tac
