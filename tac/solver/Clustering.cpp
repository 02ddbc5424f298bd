#include "tac/solver/Clustering.h"

#include "tac/solver/Graph.h"

#include "llvm/ADT/DenseMap.h"

namespace tac::solver {
namespace {

/// Puts each node, in turn, into the first cluster of its key that does not
/// run before one of its predecessors.
class Clusterer {
public:
  /// Names a predecessor of the next node.
  void follow(unsigned node) { earliest = std::max(earliest, clusterOf[node]); }

  void place(unsigned key) {
    SmallVector<unsigned> &candidates = clustersOfKey[key];
    auto *found = llvm::lower_bound(candidates, std::exchange(earliest, 0));
    if (found == candidates.end()) {
      found = &candidates.emplace_back(clusters.size());
      clusters.emplace_back();
    }
    clusters[*found].push_back(clusterOf.size());
    clusterOf.push_back(*found);
  }

  std::vector<std::vector<unsigned>> takeClusters() {
    return std::move(clusters);
  }

private:
  /// Wider than a key, as the map reserves the largest values for itself.
  llvm::SmallDenseMap<uint64_t, SmallVector<unsigned>, 8> clustersOfKey;
  std::vector<std::vector<unsigned>> clusters;
  std::vector<unsigned> clusterOf;
  unsigned earliest = 0;
};

} // namespace

std::vector<std::vector<unsigned>>
clusterByKey(ArrayRef<SmallVector<unsigned>> predecessors,
             ArrayRef<unsigned> keys) {
  Clusterer clusterer;
  for (auto [earlier, key] : llvm::zip_equal(predecessors, keys)) {
    for (unsigned node : earlier)
      clusterer.follow(node);
    clusterer.place(key);
  }
  return clusterer.takeClusters();
}

Placement cluster(const Problem &problem, ArrayRef<unsigned> deviceOf) {
  std::vector<unsigned> producer = findProducers(problem);
  Clusterer clusterer;
  for (auto [op, device] : llvm::zip_equal(problem.ops, deviceOf)) {
    for (unsigned tensor : op.inputs)
      if (producer[tensor] != none)
        clusterer.follow(producer[tensor]);
    for (unsigned earlier : op.after)
      clusterer.follow(earlier);
    clusterer.place(device);
  }
  Placement placement;
  for (std::vector<unsigned> &ops : clusterer.takeClusters())
    placement.push_back({deviceOf[ops.front()], std::move(ops)});
  return placement;
}

} // namespace tac::solver
