#include "tac/passes/rewrites/DeviceTransform.h"
#include "tac/passes/transforms/TacPass.h"

namespace tac {
namespace {

template <bool ForGpu>
struct DeviceTransformPass : TacPass<DeviceTransformPass<ForGpu>> {
  static constexpr StringRef flag =
      ForGpu ? "tfl-device-transform-gpu" : "tfl-device-transform-nnapi";
  static constexpr StringLiteral summary =
      "Apply the device's rewrites wherever they match";
  using TacPass<DeviceTransformPass>::TacPass;

  Error run(Operation *root) {
    for (FuncOp function : functionsIn(root))
      applyDeviceTransform(function, ForGpu ? "GPU" : "NNAPI",
                           !this->environment.mayChangeResults());
    return Error::success();
  }
};

} // namespace

std::unique_ptr<mlir::Pass>
createDeviceTransformPass(PassEnvironment environment, StringRef device) {
  if (device == "GPU")
    return std::make_unique<DeviceTransformPass<true>>(std::move(environment));
  return std::make_unique<DeviceTransformPass<false>>(std::move(environment));
}

} // namespace tac
