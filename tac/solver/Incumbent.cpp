#include "tac/solver/Incumbent.h"

#include "tac/solver/Clustering.h"
#include "tac/solver/CutPoints.h"

namespace tac::solver {
namespace {

/// Lower for the placement that wins a tie.
std::pair<size_t, size_t> tieRank(const Placement &placement) {
  size_t devices = 0;
  for (const Partition &partition : placement)
    devices += partition.device * partition.ops.size();
  return {devices, placement.size()};
}

} // namespace

bool Incumbent::keepIfBetter(Placement placement) {
  double cost = totalCost(graph.problem, placement);
  bool isBetter =
      cost < costToBeat() || (cost * (1 - tolerance) <= best.cost &&
                              tieRank(placement) < tieRank(best.placement));
  if (isBetter) {
    best.placement = std::move(placement);
    best.cost = cost;
  }
  return isBetter;
}

void Incumbent::offer(Placement placement) {
  for (Partition &partition : placement)
    llvm::sort(partition.ops);
  offerOrder(orderOf(placement));
  // Cut points can miss it where there are too many partitions to count, or
  // prices too far apart for their fixed point.
  keepIfBetter(std::move(placement));
}

void Incumbent::offerOrder(std::vector<unsigned> order) {
  constexpr unsigned maxRounds = 3;
  for (unsigned round = 0;
       round < maxRounds && !llvm::is_contained(triedOrders, order); ++round) {
    Cuts cuts = bestCuts(graph, order);
    triedOrders.push_back(std::move(order));
    bool isBetter = cuts.placement && keepIfBetter(std::move(*cuts.placement));
    if (cuts.isExact && graph.hasOneOrder())
      raiseBound(unsupported);
    if (!isBetter || best.placement.size() <= 2)
      return;

    std::vector<unsigned> deviceOf(graph.numOps);
    for (const Partition &partition : best.placement)
      for (unsigned op : partition.ops)
        deviceOf[op] = partition.device;
    Placement clustered = cluster(graph.problem, deviceOf);
    if (clustered.size() >= best.placement.size())
      return;
    order = orderOf(clustered);
  }
}

} // namespace tac::solver
