#include "tac/dialect/Constants.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/planning/Dataflow.h"
#include "tac/passes/planning/OpPricer.h"
#include "tac/passes/rewrites/DeviceTransform.h"
#include "tac/passes/transforms/FloatView.h"
#include "tac/passes/transforms/Raise.h"
#include "tac/passes/transforms/TacPass.h"

namespace tac {
namespace {

bool isQuantizedType(StringRef type) {
  return type == nameOf(InferenceType::QuantizedInt8) ||
         type == nameOf(InferenceType::QuantizedUInt8);
}

bool takesAll(const Target &target, unsigned device, FuncOp function) {
  Shapes shapes(function);
  return device == target.profile.host ||
         llvm::none_of(function.getOps(), [&](Operation &op) {
           return isPlaceable(&op) &&
                  hardwareRefusal(target, device, &op, shapes);
         });
}

void retag(FuncOp function, StringRef device, StringRef type) {
  mlir::Builder builder(function.getContext());
  auto tag = [&](Operation *op) {
    op->setDiscardableAttr(deviceAttr, builder.getStringAttr(device));
    op->setDiscardableAttr(inferenceTypeAttr, builder.getStringAttr(type));
  };
  tag(function);
  for (Operation &op : function.getOps())
    if (!tfl::isConstantOp(&op) && !isa<ReturnOp, CallOp>(op))
      tag(&op);
}

struct AlternativeSubgraphPass : TacPass<AlternativeSubgraphPass, ModuleOp> {
  static constexpr StringLiteral flag = "tfl-get-alternative-subgraph";
  static constexpr StringLiteral summary =
      "Clone each raised function for every device that can run it";

  using TacPass::TacPass;
  AlternativeSubgraphPass(const AlternativeSubgraphPass &other)
      : TacPass(other) {}

  Error run(ModuleOp module) {
    TAC_ASSIGN(auto target, loadTarget(environment, deviceSpecs));
    inexact = floatView.hasValue() ? floatView : environment.mayChangeResults();
    mlir::SymbolTable symbols(module);
    for (FuncOp function : functionsIn(module)) {
      StringRef interface = tagOf(function, interfaceNameAttr);
      StringRef ownDevice = tagOf(function, deviceAttr);
      StringRef ownType = tagOf(function, inferenceTypeAttr);
      if (interface.empty() || ownDevice.empty() || ownType.empty())
        continue;
      SmallVector<StringRef, 2> types = {ownType};
      if (inexact && isQuantizedType(ownType))
        types.push_back(nameOf(InferenceType::Float));
      for (auto [position, device] : llvm::enumerate(target->profile.devices))
        for (StringRef type : types) {
          std::string name = raisedName(interface, device.name, type);
          if ((device.name == ownDevice && type == ownType) ||
              symbols.lookup(name))
            continue;
          if (auto clone = makeAlternative(function, *target, position, type)) {
            clone->setName(name);
            symbols.insert(clone.release());
          }
        }
      // The function itself gets its device's rewrites too, if it stays valid.
      if (auto own = llvm::expectedToOptional(target->profile.find(ownDevice)))
        if (auto clone = makeAlternative(function, *target, *own, ownType))
          function.getBody().takeBody(clone->getBody());
    }
    return Error::success();
  }

  mlir::OwningOpRef<FuncOp> makeAlternative(FuncOp function,
                                            const Target &target,
                                            unsigned device,
                                            StringRef type) const {
    mlir::OwningOpRef<FuncOp> clone = function.clone();
    if (type != tagOf(function, inferenceTypeAttr) &&
        mlir::failed(convertToFloatView(*clone)))
      return nullptr;
    StringRef name = target.profile.devices[device].name;
    if (target.options.rewrites)
      applyDeviceTransform(*clone, name, /*keepFiniteResults=*/!inexact);
    if (!takesAll(target, device, *clone))
      return nullptr;
    retag(*clone, name, type);
    (*clone)->removeDiscardableAttr(costAttr);
    clone->setPrivate();
    return clone;
  }

  ListOption<std::string> deviceSpecs{
      *this, "device-specs", llvm::cl::desc("The devices to clone for")};
  Option<bool> floatView{
      *this, "float-view",
      llvm::cl::desc(
          "Also make clones that change results, such as a quantised "
          "function in float (default: unless writing a .tflite file)")};
  bool inexact = false;
};

} // namespace

std::unique_ptr<mlir::Pass>
createAlternativeSubgraphPass(PassEnvironment environment) {
  return std::make_unique<AlternativeSubgraphPass>(std::move(environment));
}

} // namespace tac
