// What one op does, as plain numbers: all that a latency model sees.
#pragma once

#include "tac/support/LLVM.h"

#include "llvm/Support/MathExtras.h"

#include <cstdint>
#include <string>

namespace tac {
namespace tfl {
struct OpInfo;
} // namespace tfl

/// Ops of one class cost alike for the same sizes.
enum class OpClass : uint8_t {
  /// 2-D, 3-D, grouped and transposed.
  Convolution,
  Depthwise,
  /// Fully connected ops and batched matrix products.
  MatMul,
  Recurrent,
  Pool,
  Reduction,
  /// A few plain operations for each element, such as ADD, RELU or QUANTIZE.
  Elementwise,
  /// Elementwise through a series or a table, such as EXP or TANH.
  Transcendental,
  /// Softmax and the norms, which pass over each row several times.
  Normalization,
  Resize,
  /// Moves runs of elements, such as CONCATENATION, PAD or SLICE.
  Copy,
  /// Moves elements one by one, such as TRANSPOSE.
  Shuffle,
  /// Keeps the bytes as they are, or reads only a shape.
  Reshape,
  Other,
};
constexpr size_t opClassCount = static_cast<size_t>(OpClass::Other) + 1;

enum class NumericType : uint8_t {
  Float,
  /// Signed or unsigned 8-bit data.
  Int8,
  /// Float data with integer weights.
  Hybrid,
  Int16,
  /// Wider integers, booleans, strings and the rest.
  Other,
};
constexpr size_t numericTypeCount = static_cast<size_t>(NumericType::Other) + 1;

/// The names that configs use, in the order of the enums.
ArrayRef<StringRef> opClassNames();
ArrayRef<StringRef> numericTypeNames();

/// What OpWork calls an op of the tfl dialect.
StringRef workNameOf(const tfl::OpInfo &info);

/// The size of some tensors together.
struct Volume {
  uint64_t elements = 0;
  uint64_t bytes = 0;

  Volume &operator+=(Volume other) {
    elements = llvm::SaturatingAdd(elements, other.elements);
    bytes = llvm::SaturatingAdd(bytes, other.bytes);
    return *this;
  }
};

/// An op seen as a window that slides over an image. A matrix product is a 1x1
/// window over `width` rows.
struct Geometry {
  /// Of the output. Batch and depth are folded into `height`.
  uint64_t height = 1;
  uint64_t width = 1;
  uint64_t outputChannels = 1;
  uint64_t inputChannels = 1;
  /// The positions that one output element reads: 9 for a 3x3 kernel.
  uint64_t window = 1;
  uint64_t stride = 1;
  uint64_t groups = 1;
};

/// Counts saturate rather than overflow.
struct OpWork {
  /// "CONV_2D" for a builtin op, or else the name in MLIR. Not owned.
  StringRef name;
  /// All that makes a CPU choose other code, such as "ADD int32
  /// broadcast" (docs/costs.md). Empty if only shapes are known.
  std::string variant;
  OpClass opClass = OpClass::Other;
  NumericType type = NumericType::Float;
  /// Its result is uint8, for which a CPU has other kernels than for int8.
  bool isUnsigned = false;
  /// Some size was unknown, so the counts rest on an assumed one.
  bool assumedShape = false;
  /// Set by the caller for an elementwise op whose input is made by an op that
  /// the device runs and has no other reader. Other classes ignore it.
  bool fusesIntoProducer = false;
  /// The op reads no more than it writes, as a GATHER from a large table does.
  bool picks = false;

  /// Operations, of which a multiply-add is two.
  uint64_t arithmetic = 0;
  /// The operands that are not weights, and how many they are.
  Volume input;
  uint64_t inputCount = 1;
  /// Constant operands, and filters and biases even if computed.
  Volume weights;
  Volume output;
  Geometry geometry;
  /// The unbroken stretches of memory that a copy or a broadcast works through.
  uint64_t stretches = 1;

  bool isElementwise() const {
    return opClass == OpClass::Elementwise ||
           opClass == OpClass::Transcendental;
  }
  bool isFusible() const { return fusesIntoProducer && isElementwise(); }
  uint64_t bytesMoved() const {
    uint64_t read = llvm::SaturatingAdd(input.bytes, weights.bytes);
    return llvm::SaturatingAdd(picks ? std::min(read, output.bytes) : read,
                               output.bytes);
  }
};

} // namespace tac
