#include "tac/dialect/Constants.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/planning/OpPricer.h"
#include "tac/passes/transforms/TacPass.h"

namespace tac {
namespace {

struct TargetAnnotationPass : TacPass<TargetAnnotationPass> {
  static constexpr StringLiteral flag = "tfl-target-annotation";
  static constexpr StringLiteral summary =
      "Tag each op with the first device that supports it";

  using TacPass::TacPass;
  TargetAnnotationPass(const TargetAnnotationPass &other) : TacPass(other) {}

  Error run(Operation *root) {
    TAC_ASSIGN(auto target, loadTarget(environment, deviceSpecs));
    for (FuncOp function : functionsIn(root)) {
      Shapes shapes(function);
      function.getBody().walk([&](Operation *op) {
        if (tfl::isConstantOp(op) || isa<mlir::CallOpInterface>(op) ||
            op == &op->getBlock()->back() ||
            op->getDiscardableAttr(skipAnnotationAttr))
          return;
        unsigned device = 0;
        while (device != target->profile.host &&
               hardwareRefusal(*target, device, op, shapes))
          ++device;
        setTarget(op, target->profile.devices[device].name,
                  inferenceTypeOf(op));
      });
    }
    return Error::success();
  }

  ListOption<std::string> deviceSpecs{
      *this, "device-specs", llvm::cl::desc("Devices, in order of preference")};
};

} // namespace

std::unique_ptr<mlir::Pass>
createTargetAnnotationPass(PassEnvironment environment) {
  return std::make_unique<TargetAnnotationPass>(std::move(environment));
}

} // namespace tac
