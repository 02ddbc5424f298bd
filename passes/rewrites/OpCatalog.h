// The built-in rewrites of one op, by family, and what the families share.
#pragma once

#include "tac/dialect/Constants.h"
#include "tac/dialect/Types.h"
#include "tac/hardwares/Rewrite.h"

namespace tac {

std::vector<Rewrite> shapeRewrites();
std::vector<Rewrite> sliceRewrites();
std::vector<Rewrite> gatherRewrites();
std::vector<Rewrite> broadcastRewrites();
std::vector<Rewrite> layerRewrites();
std::vector<Rewrite> decompositions();

/// The rank that accelerators are built around.
constexpr int64_t nativeRank = 4;

/// No rewrite joins more tensors than this in one CONCATENATION of its own.
constexpr int64_t maxJoined = 32;

/// A rewrite that is off unless it is named.
inline Rewrite inexact(Rewrite rewrite) {
  rewrite.exact = false;
  return rewrite;
}

inline bool isFloat32(Value value) {
  return tfl::elementTypeOf(value.getType()) == tfl::ElementType::Float32;
}

/// `axis` counted from the front; nothing if there is no such axis.
inline std::optional<int64_t> resolveAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank)
    return std::nullopt;
  return axis < 0 ? axis + rank : axis;
}

/// `list` with `filler` in front, up to `length`.
inline Shape padFront(ArrayRef<int64_t> list, int64_t length, int64_t filler) {
  Shape padded(std::max<int64_t>(length - std::ssize(list), 0), filler);
  llvm::append_range(padded, list);
  return padded;
}

/// `value` with leading dimensions of 1, up to `rank`.
inline Value raiseRank(Emitter &emit, Value value, int64_t rank = nativeRank) {
  return emit.reshape(value, padFront(dimsOf(value), rank, 1));
}

/// `value`, in the shape of the op's result, as the op's replacement.
inline Replacement asResult(Operation *op, Emitter &emit, Value value) {
  return {emit.reshape(value, dimsOf(op->getResult(0)))};
}

/// The op's result type with another shape.
inline RankedTensorType resultLike(Operation *op, ArrayRef<int64_t> shape) {
  return tfl::withShape(op->getResult(0).getType(), shape);
}

/// The op again, on other operands and with a result of rank 4 that is then
/// reshaped.
inline Replacement atNativeRank(Operation *op, Emitter &emit,
                                ArrayRef<Value> operands,
                                ArrayRef<NamedAttribute> changes = {}) {
  Shape shape = padFront(dimsOf(op->getResult(0)), nativeRank, 1);
  return asResult(op, emit,
                  emit.like(op, resultLike(op, shape), operands, changes));
}

} // namespace tac
