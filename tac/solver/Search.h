// A search over all placements, exact unless it has to drop states.
#pragma once

#include "tac/solver/Bounds.h"

namespace tac::solver {

/// How far one search may go.
struct SearchLimits {
  /// Placements that cost this or more are of no interest.
  double costToBeat = unsupported;
  /// The most states to keep at a step. Those with the lowest bounds are kept.
  size_t width = 1;
  /// Counted in entries of the states made. As it runs out the width falls to
  /// 1, at which the search does finish.
  double work = 0;
};

struct SearchResult {
  /// One that costs less than the cost to beat.
  std::optional<Placement> placement;
  /// No placement costs less than the least of this, the cost of `placement`,
  /// and the cost to beat. It is infinite if the search was exhaustive.
  double bound = unsupported;
  /// Whether a wider search could do better.
  bool wasNarrowed = false;
  double work = 0;
};

/// Roughly the work of a search of width 1.
double leastWork(const Frontier &frontier);

/// Decides the ops one by one along the frontier's walk. Each joins a stage,
/// opens one anywhere after those it depends on, or runs on a free device.
SearchResult search(Frontier &frontier, const Estimator &estimator,
                    const SearchLimits &limits);

} // namespace tac::solver
