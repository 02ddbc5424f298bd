// Telling constants from computed values, reading them, and making new ones.
#pragma once

#include "tac/dialect/Ops.h"

namespace tac::tfl {

/// Marks a constant op, or an argument, as state that ops change in place.
constexpr StringLiteral variableAttr = "tfl.is_variable";

/// Whether the op only names a tensor of the model: a constant of any dialect,
/// `tfl.no_value`, or a variable.
bool isConstantOp(Operation *op);

bool isVariable(Value value);

/// A DEQUANTIZE or DENSIFY of a constant, which runs once and not every time.
bool isWeightUnpacking(Operation *op);

/// Whether the value is known before a run: a constant, `none`, or unpacked
/// weights. Variables are not.
bool isConstant(Value value);

/// The constant that `value` is, or is unpacked from.
Value packedWeightsOf(Value value);

/// The bytes of a plain constant, as a .tflite file stores them. They point
/// into the IR or into `storage`. Nothing for any other value, and for one that
/// is sparse, packed, elided or kept in another file.
std::optional<StringRef> constantBytes(Value value, std::string &storage);

/// The elements of an integer or boolean constant; if quantised, as stored.
std::optional<SmallVector<int64_t>> constantInts(Value value);

/// The elements of a float32 constant.
std::optional<SmallVector<float>> constantFloats(Value value);

/// A constant of a static `type`, from bytes as a .tflite file stores them.
Value createConstant(OpBuilder &builder, Location location,
                     RankedTensorType type, StringRef bytes);

/// An int32 constant: a list, unless `shape` says otherwise.
Value createIntConstant(OpBuilder &builder, Location location,
                        ArrayRef<int64_t> values,
                        std::optional<ArrayRef<int64_t>> shape = {});

/// A float32 constant, with `value` in every element.
Value createFloatConstant(OpBuilder &builder, Location location, float value,
                          ArrayRef<int64_t> shape = {});

/// Stands for an omitted operand.
Value createNone(OpBuilder &builder, Location location);

} // namespace tac::tfl
