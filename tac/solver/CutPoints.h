// The cheapest way to cut a given op order into partitions.
#pragma once

#include "tac/solver/Graph.h"

namespace tac::solver {

/// The cheapest placement whose partitions are runs of `order`, or nothing if
/// none is found within the devices' limits. Ties go to earlier devices, summed
/// over the ops, then to fewer partitions. Each partition's ops are sorted.
///
/// It takes O(n log n) for each device, times the product of those limits on
/// partitions that would otherwise be exceeded. If that product is too large to
/// try, launches are made dearer until the limits hold, which may miss the
/// optimum.
std::optional<Placement> bestCuts(const Graph &graph, ArrayRef<unsigned> order);

} // namespace tac::solver
