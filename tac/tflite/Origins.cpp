#include "tac/tflite/Origins.h"

#include "tac/dialect/Constants.h"

namespace tac::tflite {
namespace {

// Arguments and functions have no properties, so an opaque location holds
// their origin. These addresses tell the two kinds apart.
alignas(8) constexpr char tensorKind[8] = "tensor";
alignas(8) constexpr char subgraphKind[16] = "subgraph";

Location pack(uintptr_t bits, const void *kind, Location name) {
  return mlir::OpaqueLoc::get(bits, mlir::TypeID::getFromOpaquePointer(kind),
                              name);
}

std::optional<uintptr_t> unpack(Location location, const void *kind) {
  auto opaque = dyn_cast<mlir::OpaqueLoc>(location);
  if (!opaque || opaque.getUnderlyingTypeID().getAsOpaquePointer() != kind)
    return std::nullopt;
  return opaque.getUnderlyingLocation();
}

} // namespace

std::optional<TensorOrigin> originOf(Value value, const Source &source) {
  auto result = dyn_cast<mlir::OpResult>(value);
  if (!result) {
    std::optional<uintptr_t> bits = unpack(value.getLoc(), tensorKind);
    return bits ? std::optional(std::bit_cast<TensorOrigin>(*bits))
                : std::nullopt;
  }
  tfl::Origin origin = tfl::originOf(result.getOwner());
  if (!origin.inFile() || isa<mlir::NoneType>(value.getType()))
    return std::nullopt;
  if (tfl::isConstantOp(result.getOwner()))
    return TensorOrigin{origin.subgraph, origin.index};
  ArrayRef<int32_t> outputs =
      source.op(origin.subgraph, origin.index).vector(OperatorSlot::Outputs);
  return TensorOrigin{origin.subgraph, outputs[result.getResultNumber()]};
}

Location tensorLocation(TensorOrigin origin, Location name) {
  return pack(std::bit_cast<uintptr_t>(origin), tensorKind, name);
}

std::optional<int32_t> subgraphOf(FuncOp function) {
  return unpack(function.getLoc(), subgraphKind);
}

Location subgraphLocation(int32_t subgraph, Location name) {
  return pack(subgraph, subgraphKind, name);
}

} // namespace tac::tflite
