#include "tac/cost_models/Terms.h"

#include <cmath>

namespace tac {
namespace {

constexpr double vectorWidth = 4;
constexpr double tileWidth = 32;
constexpr double cachedElements = 1e6;
constexpr double nearBytes = 512e3;

/// Kernels for very narrow tensors use narrower tiles, so waste has a limit.
double roundedUp(double size, double step) {
  return std::min(std::ceil(size / step) * step, 2 * size);
}

double positionsOf(const Geometry &geometry) {
  return double(geometry.height) * geometry.width;
}

/// Winograd's method works on tiles of 4x4 positions.
double winogradPositions(const Geometry &geometry) {
  return roundedUp(geometry.height, 4) * roundedUp(geometry.width, 4);
}

Kernel denseKernelOf(const Geometry &geometry) {
  if (geometry.groups > 1)
    return Kernel::Grouped;
  if (geometry.window == 1)
    return positionsOf(geometry) == 1 ? Kernel::MatVec : Kernel::Pointwise;
  if (geometry.inputChannels <= 4)
    return Kernel::Stem;
  bool large =
      std::min(geometry.inputChannels, geometry.outputChannels) >= 64 &&
      winogradPositions(geometry) >= 512;
  return large && geometry.window == 9 && geometry.stride == 1
             ? Kernel::Large3x3
             : Kernel::Spatial;
}

/// Fills in the terms of the kernels that slide a window.
void addWindowTerms(const Geometry &geometry, Kernel kernel, Terms &terms) {
  double positions = positionsOf(geometry);
  double outputs = geometry.outputChannels;
  double inputs =
      std::max(1.0, double(geometry.inputChannels) / geometry.groups);
  bool mixesChannels = kernel <= Kernel::Grouped || kernel == Kernel::MatVec;
  double depth = mixesChannels ? roundedUp(inputs, vectorWidth) : inputs;
  double vectorOutputs = roundedUp(outputs, vectorWidth);
  double tiledPositions = kernel == Kernel::Large3x3
                              ? winogradPositions(geometry)
                              : roundedUp(positions, tileWidth);

  terms[Arithmetic] *= depth / inputs * vectorOutputs / outputs;
  terms[TiledArithmetic] = terms[Arithmetic] * tiledPositions / positions *
                           roundedUp(vectorOutputs, tileWidth) / vectorOutputs;
  // Threads share a reduction's window, in two rounds.
  terms[LoopLength] = kernel == Kernel::Reduction ? std::sqrt(geometry.window)
                                                  : geometry.window * depth;
  if (mixesChannels && geometry.window > 1)
    terms[PatchElements] = positions * geometry.window * geometry.inputChannels;
}

} // namespace

ArrayRef<StringRef> kernelNames() {
  static constexpr StringRef names[kernelCount] = {
      "pointwise",      "spatial",       "large_3x3", "stem",
      "grouped",        "depthwise_3x3", "depthwise", "matvec",
      "recurrent",      "pool",          "reduction", "elementwise",
      "transcendental", "normalization", "resize",    "copy",
      "shuffle",        "reshape",       "other"};
  return names;
}

Kernel kernelOf(const OpWork &work) {
  const Geometry &geometry = work.geometry;
  switch (work.opClass) {
  case OpClass::Convolution:
  case OpClass::MatMul:
    return denseKernelOf(geometry);
  case OpClass::Depthwise:
    return geometry.window == 9 ? Kernel::Depthwise3x3 : Kernel::Depthwise;
  case OpClass::Pool:
    return positionsOf(geometry) == 1 ? Kernel::Reduction : Kernel::Pool;
  default:
    // The remaining classes are kernels as they are, in the same order.
    constexpr size_t offset = kernelCount - opClassCount;
    static_assert(size_t(OpClass::Recurrent) + offset ==
                  size_t(Kernel::Recurrent));
    return Kernel(size_t(work.opClass) + offset);
  }
}

Terms termsOf(const OpWork &work, Kernel kernel) {
  const Geometry &geometry = work.geometry;
  Terms terms = {};
  terms[PerOp] = 1;
  terms[Arithmetic] = work.arithmetic;
  terms[OutputElements] = work.output.elements;
  terms[InputElements] =
      work.picks ? work.output.elements : work.input.elements;
  terms[WeightElements] = work.picks ? 0 : work.weights.elements;
  terms[Rows] = positionsOf(geometry);
  terms[SpilledElements] =
      std::max(0.0, terms[InputElements] + terms[OutputElements] +
                        terms[WeightElements] - cachedElements);

  if (kernel == Kernel::Recurrent)
    terms[LoopLength] = geometry.window * (double(geometry.inputChannels) +
                                           geometry.outputChannels);
  else if (kernel <= Kernel::Reduction)
    addWindowTerms(geometry, kernel, terms);
  else if (kernel == Kernel::Normalization ||
           (kernel == Kernel::Copy && work.inputCount > 1))
    // One thread walks all the channels of a position. Only a join along some
    // other axis has more than a few thousand.
    terms[LoopLength] = std::min<uint64_t>(geometry.outputChannels, 4096);
  return terms;
}

VariantTerms variantTermsOf(const OpWork &work, Kernel kernel,
                            const Terms &terms) {
  VariantTerms all = {};
  llvm::copy(terms, all.begin());
  all[Stretches] = work.stretches;
  all[FarBytes] = std::max(0.0, work.bytesMoved() - nearBytes);
  if (kernel > Kernel::Reduction)
    return all;
  const Geometry &geometry = work.geometry;
  if (geometry.outputChannels % 8) {
    all[RaggedTaps] = terms[Rows] * geometry.window;
    all[RaggedRows] = terms[Rows];
  }
  double outputs = geometry.outputChannels;
  if (kernel == Kernel::Grouped)
    outputs /= geometry.groups;
  all[ExactArithmetic] = work.arithmetic;
  all[ArithmeticBy8] = work.arithmetic / outputs * std::ceil(outputs / 8) * 8;
  all[ArithmeticBy16] =
      work.arithmetic / outputs * std::ceil(outputs / 16) * 16;
  all[Taps] = terms[Rows] * geometry.window * std::ceil(outputs / 16);
  return all;
}

} // namespace tac
