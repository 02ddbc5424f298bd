#include "tac/dialect/Tags.h"

#include "tac/dialect/Types.h"

namespace tac {

InferenceType inferenceTypeOf(Operation *op) {
  bool hasFloat = false, hasInt8 = false, hasUInt8 = false;
  for (Type type : op->getOperandTypes()) {
    tfl::ElementType element = tfl::elementTypeOf(type);
    hasFloat |= element == tfl::ElementType::Float32;
    hasInt8 |= element == tfl::ElementType::Int8 && tfl::isQuantized(type);
    hasUInt8 |= element == tfl::ElementType::UInt8 && tfl::isQuantized(type);
  }
  if (!hasInt8 && !hasUInt8)
    return InferenceType::Float;
  if (hasFloat)
    return InferenceType::Hybrid;
  if (hasInt8 && hasUInt8)
    return InferenceType::Unknown;
  return hasInt8 ? InferenceType::QuantizedInt8 : InferenceType::QuantizedUInt8;
}

StringRef nameOf(InferenceType type) {
  static constexpr StringLiteral names[] = {
      "FLOAT", "QUANTIZED_INT8", "QUANTIZED_UINT8", "HYBRID", "UNKNOWN"};
  return names[static_cast<size_t>(type)];
}

StringRef tagOf(Operation *op, StringRef name) {
  auto tag = dyn_cast_or_null<StringAttr>(op->getDiscardableAttr(name));
  return tag ? tag.getValue() : "";
}

void setTarget(Operation *op, StringRef device, InferenceType type) {
  mlir::Builder builder(op->getContext());
  op->setDiscardableAttr(deviceAttr, builder.getStringAttr(device));
  op->setDiscardableAttr(inferenceTypeAttr,
                         builder.getStringAttr(nameOf(type)));
}

std::optional<unsigned> partitionOf(Operation *op) {
  if (auto number = dyn_cast_or_null<mlir::IntegerAttr>(
          op->getDiscardableAttr(partitionAttr)))
    return number.getValue().getLimitedValue(INT32_MAX);
  return std::nullopt;
}

} // namespace tac
