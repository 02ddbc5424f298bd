// The cheapest way to cut a given op order into partitions.
#pragma once

#include "tac/solver/Graph.h"

namespace tac::solver {

struct Cuts {
  /// Absent if none was found within the devices' limits.
  std::optional<Placement> placement;
  /// Whether no valid way to cut the order costs less.
  bool isExact = true;
};

/// The cheapest placement whose partitions are runs of `order`. Ties go to
/// earlier devices, summed over the ops, then to fewer partitions. Each
/// partition's ops are sorted.
///
/// It takes O(n log n) for each device, times the product of those limits on
/// partitions that would otherwise be exceeded. If that product is too large to
/// try, launches are made dearer until the limits hold, which is not exact.
Cuts bestCuts(const Graph &graph, ArrayRef<unsigned> order);

} // namespace tac::solver
