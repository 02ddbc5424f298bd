#include "tac/cost_models/fit/Prior.h"

namespace tac {
namespace {

/// For a 1x1 float convolution, on a core of 40 GFLOPS and a GPU of 300.
constexpr Terms hostCosts = {2,    2e-5, 5e-6, 3e-4, 3e-4,
                             3e-4, 0,    4e-4, 2e-3, 1.5e-4};
constexpr Terms acceleratorCosts = {8,    2e-6, 1e-6, 1e-4, 1e-4,
                                    1e-4, 2e-2, 1e-5, 1e-4, 2e-5};

/// How much dearer an operation and an element are than in that convolution.
struct Handicap {
  double operation;
  double element;
};

Handicap handicapOf(Kernel kernel, bool isHost) {
  switch (kernel) {
  case Kernel::Stem:
    return {1.3, 1};
  case Kernel::Grouped:
    return {3, 1};
  case Kernel::Depthwise3x3:
  case Kernel::Depthwise:
    return {4, 1};
  case Kernel::Recurrent:
    return {isHost ? 4.0 : 20.0, 1};
  case Kernel::Pool:
  case Kernel::Reduction:
    return {7, 1};
  case Kernel::Elementwise:
    return {2, 1};
  case Kernel::Transcendental:
    return {isHost ? 60.0 : 15.0, 1};
  case Kernel::Normalization:
    return {isHost ? 20.0 : 10.0, 1};
  case Kernel::Resize:
    return {isHost ? 6.0 : 3.0, 1};
  case Kernel::Shuffle:
    return {1, isHost ? 3.0 : 2.0};
  case Kernel::Reshape:
    // An accelerator keeps tensors in tiles, which a reshape must rearrange.
    return {1, isHost ? 0.2 : 1.0};
  case Kernel::Other:
    return {60, 1};
  default:
    return {1, 1};
  }
}

/// The part of a device that a term loads.
enum class Resource {
  Dispatch,
  Arithmetic,
  Activations,
  Weights,
  Thread,
  Memory
};

Resource resourceOf(Term term) {
  switch (term) {
  case PerOp:
    return Resource::Dispatch;
  case Arithmetic:
  case TiledArithmetic:
    return Resource::Arithmetic;
  case WeightElements:
    return Resource::Weights;
  case LoopLength:
    return Resource::Thread;
  case SpilledElements:
    return Resource::Memory;
  default:
    return Resource::Activations;
  }
}

/// Narrow integers speed up products and traffic, but little else.
double typeFactor(Cell cell) {
  bool narrowData = cell.type == NumericType::Int8;
  if (!narrowData && cell.type != NumericType::Hybrid)
    return 1;
  switch (resourceOf(cell.term)) {
  case Resource::Arithmetic:
    return multiplies(cell.kernel) ? 0.4 : 1;
  case Resource::Weights:
  case Resource::Memory:
    return 0.3;
  case Resource::Activations:
    return narrowData ? 0.6 : 1;
  default:
    return 1;
  }
}

/// Kernels that share most of their code have the same relative.
Kernel relativeOf(Kernel kernel) {
  if (kernel <= Kernel::Stem)
    return Kernel::Pointwise;
  return kernel == Kernel::Depthwise3x3 ? Kernel::Depthwise : kernel;
}

bool playsAPart(Cell cell) {
  Kernel kernel = cell.kernel;
  switch (cell.term) {
  case Arithmetic:
    return kernel < Kernel::Copy || kernel == Kernel::Other;
  case TiledArithmetic:
    return kernel <= Kernel::Reduction && kernel != Kernel::Recurrent;
  case PatchElements:
    return kernel > Kernel::Pointwise && kernel <= Kernel::Grouped;
  case Rows:
    return kernel != Kernel::Reshape && relativeOf(kernel) != Kernel::Pointwise;
  default:
    return true;
  }
}

} // namespace

double typicalCost(Cell cell, bool isHost) {
  if (!playsAPart(cell))
    return 0;
  double cost = (isHost ? hostCosts : acceleratorCosts)[cell.term];
  Handicap handicap = handicapOf(cell.kernel, isHost);
  Resource resource = resourceOf(cell.term);
  // A CPU has nothing to set up for the simple kernels.
  if (resource == Resource::Dispatch && isHost && !multiplies(cell.kernel))
    cost *= 0.15;
  if (resource == Resource::Arithmetic)
    cost *= handicap.operation;
  if (resource == Resource::Activations)
    cost *= handicap.element;
  return cost * typeFactor(cell);
}

double covariance(Cell a, Cell b) {
  // Each addend is the variance of a cause that both costs share.
  bool resource = resourceOf(a.term) == resourceOf(b.term);
  bool kernel = a.kernel == b.kernel;
  bool family = multiplies(a.kernel) == multiplies(b.kernel);
  bool term = a.term == b.term;
  double shared = 0.16 * resource + 0.1 * term + 0.3 * (kernel && term);
  // The time to dispatch an op hardly depends on how well its kernel is
  // written. Left free, it would soak up the errors of whole-model times.
  if (a.term != PerOp && b.term != PerOp) {
    bool relatives = relativeOf(a.kernel) == relativeOf(b.kernel);
    shared += 0.5 * family + 0.6 * relatives + 0.4 * (relatives && resource) +
              0.04 * kernel;
    // Runtimes often have only a reference kernel for these.
    if (kernel && a.kernel == Kernel::Depthwise)
      shared += 0.3;
    if (kernel && a.kernel == Kernel::Grouped && resource)
      shared += 3;
  }
  constexpr double overallSpeed = 25;
  constexpr double acrossTypes = 0.4;
  return overallSpeed +
         (a.type == b.type ? shared + 0.2 : acrossTypes * shared);
}

} // namespace tac
