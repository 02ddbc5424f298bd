// The fitted formula's view of an op: a kind of kernel, and a few amounts that
// its time is a weighted sum of.
#pragma once

#include "tac/cost_models/OpWork.h"

#include <array>

namespace tac {

/// The op classes, split where runtimes choose different code.
enum class Kernel : uint8_t {
  /// 1x1 convolutions and matrix products.
  Pointwise,
  Spatial,
  /// 3x3 convolutions large enough for Winograd's method.
  Large3x3,
  /// Convolutions of at most four channels, as of an image.
  Stem,
  Grouped,
  Depthwise3x3,
  Depthwise,
  /// A matrix times one vector.
  MatVec,
  Recurrent,
  Pool,
  Reduction,
  Elementwise,
  Transcendental,
  Normalization,
  Resize,
  Copy,
  Shuffle,
  Reshape,
  Other,
};
constexpr size_t kernelCount = static_cast<size_t>(Kernel::Other) + 1;

ArrayRef<StringRef> kernelNames();
Kernel kernelOf(const OpWork &work);

/// Whether the kernel is one of those that multiply by a filter or a matrix.
inline bool multiplies(Kernel kernel) { return kernel <= Kernel::Recurrent; }

/// Positions in Terms.
enum Term : uint8_t {
  /// Always 1.
  PerOp,
  /// With channels rounded up to a vector's four.
  Arithmetic,
  /// With positions and output channels rounded up to whole tiles.
  TiledArithmetic,
  InputElements,
  OutputElements,
  WeightElements,
  /// The steps of one thread, which set the time when threads are few.
  LoopLength,
  /// The elements that a convolution lays out to become a matrix product.
  PatchElements,
  /// The output's positions, each of which starts an inner loop.
  Rows,
  /// The elements beyond the million or so that caches hold.
  SpilledElements,
};
constexpr size_t termCount = SpilledElements + 1;
using Terms = std::array<double, termCount>;

Terms termsOf(const OpWork &work, Kernel kernel);

/// Amounts that matter to some of a CPU's kernels and not to their relatives,
/// and so have a cost only in the line of one variant. They follow the Terms.
enum VariantTerm : uint8_t {
  /// As plain loops do it, with nothing rounded up.
  ExactArithmetic = termCount,
  /// With output channels rounded up to whole vectors, however few they are.
  ArithmeticBy8,
  ArithmeticBy16,
  Stretches,
  /// Each output position's window, which is found through pointers.
  Taps,
  /// The same, and the positions, where the channels end in part of a vector.
  RaggedTaps,
  RaggedRows,
  /// The bytes beyond what the cache nearest the core holds.
  FarBytes,
};
constexpr size_t variantTermCount = FarBytes + 1;
using VariantTerms = std::array<double, variantTermCount>;

VariantTerms variantTermsOf(const OpWork &work, Kernel kernel,
                            const Terms &terms);

} // namespace tac
