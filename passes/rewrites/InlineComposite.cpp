// A composite as the ops of its body, for a device that takes only those.

#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/passes/rewrites/GraphPatterns.h"

#include "mlir/IR/IRMapping.h"

namespace tac {
namespace {

/// Composites within composites could double the model at each level.
constexpr size_t maxBodyOps = 2048;

/// The body's ops were judged by their own subgraph's rules.
bool mayCopy(FuncOp callee, unsigned subgraph, const GraphScope &scope) {
  PlanningContext inner = scope.context;
  inner.subgraph = subgraph;
  GraphScope body{inner, scope.shapes, scope.module};
  return llvm::hasNItemsOrLess(callee.front(), maxBodyOps) &&
         llvm::all_of(callee.front().without_terminator(), [&](Operation &op) {
           return tfl::isConstantOp(&op) ? !tfl::hasSideEffects(&op)
                                         : body.mayTouch(&op);
         });
}

FuncOp findBody(Operation *op, const GraphScope &scope) {
  SmallVector<StringAttr> names = tfl::calleesOf(op);
  if (!scope.module || names.size() != 1)
    return nullptr;
  for (auto [subgraph, callee] :
       llvm::enumerate(ModuleOp(scope.module).getOps<FuncOp>()))
    if (callee.getSymNameAttr() == names.front() &&
        callee.getBody().hasOneBlock() &&
        llvm::equal(callee.getArgumentTypes(), op->getOperandTypes()) &&
        llvm::equal(callee.getResultTypes(), op->getResultTypes()) &&
        mayCopy(callee, subgraph, scope))
      return callee;
  return nullptr;
}

bool someDeviceLacks(Operation *op, const GraphScope &scope) {
  const Target &target = scope.context.target;
  return llvm::any_of(llvm::seq(target.deviceCount()), [&](size_t device) {
    return device != target.profile.host &&
           hardwareRefusal(target, device, op, scope.shapes);
  });
}

/// The body has been planned already, and is about to be planned again.
void forgetPlan(Operation *op) {
  for (NamedAttribute mark : op->getRawDictionaryAttrs())
    if (mark.getName().getValue().starts_with("tac."))
      op->removeDiscardableAttr(mark.getName());
  // An index that names no subgraph would be taken for one of the caller's.
  if (!tfl::originOf(op).inFile())
    tfl::setOrigin(op, {});
}

} // namespace

Replacement inlineComposite(Operation *op, const GraphScope &scope, Emitter &) {
  if (tfl::kindOf(op) != tfl::OpKind::StablehloComposite || !scope.mayTouch(op))
    return {};
  // These two tell LiteRT where to run the body.
  StringRef name = tfl::wordOption(op, "name");
  if (name == "odml.npu_call" || name == "odml.cpu_call" ||
      !someDeviceLacks(op, scope))
    return {};
  FuncOp callee = findBody(op, scope);
  if (!callee)
    return {};
  mlir::IRMapping mapping;
  mapping.map(callee.getArguments(), op->getOperands());
  OpBuilder builder(op);
  for (Operation &inner : callee.front().without_terminator())
    forgetPlan(builder.clone(inner, mapping));
  return llvm::map_to_vector<1>(callee.front().back().getOperands(),
                                [&](Value v) { return mapping.lookup(v); });
}

} // namespace tac
