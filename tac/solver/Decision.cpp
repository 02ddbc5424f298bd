#include "tac/solver/Decision.h"

namespace tac::solver {
namespace {

/// The stages in the order in which they run.
std::vector<unsigned> orderStages(ArrayRef<Decision> decisions) {
  std::vector<unsigned> stages;
  for (auto [step, decision] : llvm::enumerate(decisions)) {
    if (decision.stage != step)
      continue;
    // New stages go near the end, so this is not quadratic.
    auto next =
        decision.nextStage == none
            ? stages.end()
            : llvm::find(llvm::reverse(stages), decision.nextStage).base() - 1;
    stages.insert(next, step);
  }
  return stages;
}

/// By op: `2k + 1` in stage `k`, and `2k` in the gap before it.
std::vector<unsigned> findPlaces(const Walk &walk,
                                 ArrayRef<Decision> decisions) {
  std::vector<unsigned> placeOf(walk.size());
  for (auto [index, opener] : llvm::enumerate(orderStages(decisions)))
    placeOf[walk.order[opener]] = 2 * index + 1;
  for (auto [op, decision] : llvm::zip(walk.order, decisions)) {
    if (decision.stage != none) {
      placeOf[op] = placeOf[walk.order[decision.stage]];
      continue;
    }
    for (unsigned earlier : walk.graph.predecessors[op])
      placeOf[op] = std::max(placeOf[op], (placeOf[earlier] + 1) / 2 * 2);
  }
  return placeOf;
}

} // namespace

Placement replay(const Walk &walk, ArrayRef<Decision> decisions) {
  std::vector<unsigned> placeOf = findPlaces(walk, decisions);
  std::vector<unsigned> order = walk.order;
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::pair(placeOf[a], a) < std::pair(placeOf[b], b);
  });
  Placement placement;
  for (unsigned op : order) {
    unsigned device = decisions[walk.stepOf[op]].device;
    if (placement.empty() || placement.back().device != device ||
        placeOf[placement.back().ops.back()] != placeOf[op])
      placement.push_back({device});
    placement.back().ops.push_back(op);
  }
  return placement;
}

} // namespace tac::solver
