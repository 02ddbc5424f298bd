// A hardware plugin with a made-up device and one rewrite:
//
//   tac-opt model.tflite --load-hardware=libtoy-npu.so --device-specs=TOY

#include "tac/dialect/Ops.h"
#include "tac/hardwares/Plugin.h"

using namespace tac;
using tfl::OpKind;

namespace {

class ToyNpu : public ScaledHardware {
public:
  ToyNpu(std::shared_ptr<const Hardware> cpu, double speedup)
      : ScaledHardware(std::move(cpu), speedup, /*launch=*/50) {}

  std::optional<Refusal> refusal(Operation *op,
                                 const Shapes &shapes) const override {
    StringRef type = tfl::displayName(op);
    if (!llvm::is_contained({OpKind::Conv2D, OpKind::Add, OpKind::Mul},
                            tfl::kindOf(op)))
      return Refusal{"no such op", (type + ": the toy NPU lacks it").str()};
    Shape shape = shapes.of(op->getResult(0));
    if (!shape.empty() && shape.back() > 256)
      return Refusal{"at most 256 channels",
                     llvm::formatv("{0}: it has {1} channels, but the toy NPU "
                                   "takes at most 256",
                                   type, shape.back())};
    return std::nullopt;
  }
};

/// `options` is devices.TOY.options in a hardware config.
std::unique_ptr<Hardware> createToyNpu(std::shared_ptr<const Hardware> cpu,
                                       JsonValue options) {
  options.allowOnly({"speedup"});
  double speedup = options["speedup"].price(8);
  if (speedup < 1)
    options["speedup"].fail("expected at least 1");
  return std::make_unique<ToyNpu>(std::move(cpu), speedup);
}

Replacement negateByMultiplying(Operation *op, Emitter &emit) {
  Value input = op->getOperand(0);
  if (!cast<RankedTensorType>(input.getType()).getElementType().isF32())
    return {};
  return {emit.binary(OpKind::Mul, input, emit.floats(-1))};
}

void registerToyNpu(Registry &registry) {
  registry.devices.push_back({"TOY", "A made-up NPU", createToyNpu});
  registry.rewrites.push_back({.name = "toy-neg-to-mul",
                               .summary = "NEG becomes a MUL by -1",
                               .roots = {OpKind::Neg},
                               .replaceOp = negateByMultiplying});
}

} // namespace

TAC_HARDWARE_PLUGIN(registerToyNpu)
