// The tac.* attributes that carry a plan in the IR.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

constexpr StringLiteral hostName = "CPU";

/// On ops, raised functions and their calls.
constexpr StringLiteral deviceAttr = "tac.device";
constexpr StringLiteral inferenceTypeAttr = "tac.inference_type";
/// On a raised function and its calls: "func_N", which its alternatives share.
constexpr StringLiteral interfaceNameAttr = "tac.interface_name";
/// On a raised function or an op: the predicted cost, as f32.
constexpr StringLiteral costAttr = "tac.cost";
/// On an op that a filter keeps from being placed.
constexpr StringLiteral skipAnnotationAttr = "tac.skip_target_annotation";

/// On an op of a planned function that has not been raised: the position of
/// its partition. The ops are in plan order.
constexpr StringLiteral partitionAttr = "tac.partition";
/// Beside it: the predicted cost of that whole partition, as f64.
constexpr StringLiteral partitionCostAttr = "tac.partition_cost";
/// On a planned module: the profile whose prices were used, and their unit.
constexpr StringLiteral profileAttr = "tac.profile";
constexpr StringLiteral unitAttr = "tac.unit";

enum class InferenceType : uint8_t {
  Float,
  QuantizedInt8,
  QuantizedUInt8,
  /// Float with 8-bit.
  Hybrid,
  /// Both kinds of 8-bit.
  Unknown
};

/// Follows from the op's operands; Float unless one of them is 8-bit.
InferenceType inferenceTypeOf(Operation *op);

/// "FLOAT", "QUANTIZED_INT8".
StringRef nameOf(InferenceType type);

/// The value of a string tag; empty if the op lacks it.
StringRef tagOf(Operation *op, StringRef name);

/// Sets `tac.device` and `tac.inference_type`.
void setTarget(Operation *op, StringRef device, InferenceType type);

/// The value of `tac.partition`, if the op has it.
std::optional<unsigned> partitionOf(Operation *op);

} // namespace tac
