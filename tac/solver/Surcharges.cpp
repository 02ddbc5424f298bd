#include "tac/solver/Surcharges.h"

namespace tac::solver {
namespace {

/// By device: whether the spine enters it more often than its limit allows.
SmallVector<bool> findExcess(const Walk &walk, const Relaxation &relaxation) {
  std::vector<unsigned> deviceOf = relaxation.suggestLabels();
  SmallVector<unsigned> counts(walk.graph.numDevices);
  unsigned last = none;
  for (unsigned op : walk.spine.ops)
    if (std::exchange(last, deviceOf[op]) != deviceOf[op])
      ++counts[last];
  SmallVector<bool> excess;
  for (auto [count, limit] : llvm::zip(counts, walk.graph.partitionLimit))
    excess.push_back(count > limit);
  return excess;
}

} // namespace

std::optional<Prices> findSurcharges(const Walk &walk, const Relaxation &plain,
                                     double cost) {
  if (!walk.graph.limitsPartitions() || plain.bound() >= cost)
    return std::nullopt;
  SmallVector<bool> excess = findExcess(walk, plain);
  if (!llvm::is_contained(excess, true))
    return std::nullopt;

  std::optional<Prices> best;
  double bestBound = plain.bound();
  Prices surcharges(walk.graph.numDevices);
  // The devices affect each other, so steps shrink more slowly than a
  // bisection's.
  for (double step : {16.0, 6.0, 3.2, 2.1, 1.6, 1.4, 1.2}) {
    for (auto [surcharge, isOver, limit] :
         llvm::zip(surcharges, excess, walk.graph.partitionLimit)) {
      if (surcharge > 0)
        surcharge =
            std::min(cost, isOver ? surcharge * step : surcharge / step);
      else if (isOver)
        surcharge = (cost - plain.bound()) / (4.0 * limit);
    }
    Relaxation relaxation(walk, surcharges);
    relaxation.refine();
    if (relaxation.bound() > bestBound) {
      bestBound = relaxation.bound();
      best = surcharges;
    }
    excess = findExcess(walk, relaxation);
  }
  return best;
}

} // namespace tac::solver
