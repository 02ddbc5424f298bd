#include "tac/passes/transforms/TacPass.h"

namespace tac {

Expected<std::shared_ptr<const Target>>
loadTarget(const PassEnvironment &environment, ArrayRef<std::string> devices) {
  TAC_ASSIGN(Options options, environment.options());
  if (!devices.empty())
    options.devices = devices;
  return Target::create(std::move(options));
}

Expected<std::shared_ptr<const Target>>
loadWholeTarget(const PassEnvironment &environment) {
  TAC_ASSIGN(Options options, environment.options());
  options.devices.clear();
  return Target::create(std::move(options));
}

SmallVector<FuncOp> functionsIn(Operation *root) {
  SmallVector<FuncOp> functions;
  root->walk<mlir::WalkOrder::PreOrder>([&](FuncOp function) {
    if (!function.isExternal())
      functions.push_back(function);
    return mlir::WalkResult::skip();
  });
  return functions;
}

} // namespace tac
