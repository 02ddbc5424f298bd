#include "tac/solver/Spine.h"

namespace tac::solver {
namespace {

/// What the op loses on devices other than its best, up to a launch for each.
double stake(const Graph &graph, unsigned op, double dearestLaunch) {
  ArrayRef<double> costs = graph.costs(op);
  double least = *llvm::min_element(costs), sum = 0;
  for (double cost : costs)
    sum += std::min(cost - least, dearestLaunch);
  return sum;
}

std::vector<unsigned> heaviestChain(const Graph &graph) {
  double dearestLaunch = 0;
  for (const Device &device : graph.problem.devices)
    dearestLaunch = std::max(dearestLaunch, device.launch);
  std::vector<double> weight(graph.numOps);
  std::vector<unsigned> previous(graph.numOps, none);
  unsigned last = none;
  auto keepHeavier = [&](unsigned &kept, unsigned op) {
    if (kept == none || weight[op] >= weight[kept])
      kept = op;
  };
  for (unsigned op = 0; op < graph.numOps; ++op) {
    for (unsigned earlier : graph.predecessors[op])
      keepHeavier(previous[op], earlier);
    weight[op] = (previous[op] == none ? 0 : weight[previous[op]]) +
                 (dearestLaunch > 0 ? stake(graph, op, dearestLaunch) : 1);
    keepHeavier(last, op);
  }
  std::vector<unsigned> spine;
  for (; last != none; last = previous[last])
    spine.push_back(last);
  std::reverse(spine.begin(), spine.end());
  return spine;
}

} // namespace

Spine::Spine(const Graph &graph)
    : ops(heaviestChain(graph)), behind(graph.numOps),
      ahead(graph.numOps, none) {
  for (auto [index, op] : llvm::enumerate(ops))
    behind[op] = ahead[op] = index + 1;
  for (unsigned op = 0; op < graph.numOps; ++op)
    for (unsigned earlier : graph.predecessors[op])
      behind[op] = std::max(behind[op], behind[earlier]);
  for (unsigned op = graph.numOps; op-- > 0;)
    for (unsigned earlier : graph.predecessors[op])
      ahead[earlier] = std::min(ahead[earlier], ahead[op]);
}

} // namespace tac::solver
