// Grouping ops whose devices are settled into partitions.
#pragma once

#include "tac/solver/Problem.h"

namespace tac::solver {

/// Groups the nodes of a dependency graph into clusters of one key each, which
/// can run one after another. The first node that is left opens a cluster, and
/// it takes every node of that key whose predecessors are placed by then.
///
/// Keys are arbitrary. Each node's predecessors must come before it, and may
/// repeat. Nodes keep their order within a cluster.
std::vector<std::vector<unsigned>>
clusterByKey(ArrayRef<SmallVector<unsigned>> predecessors,
             ArrayRef<unsigned> keys);

/// Clusters the ops by device. Prices and limits are not looked at.
Placement cluster(const Problem &problem, ArrayRef<unsigned> deviceOf);

} // namespace tac::solver
