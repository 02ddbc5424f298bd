#include "tac/solver/DownSets.h"

#include <map>

namespace tac::solver {
namespace {

/// A bit for each op.
using OpSet = unsigned;
/// By device: its partitions so far, if it limits them.
using Counts = std::array<uint8_t, maxDevices>;

class DownSets {
public:
  DownSets(const Graph &graph, double costToBeat, double work)
      : graph(graph), all((1u << graph.numOps) - 1), costToBeat(costToBeat),
        workLeft(work), ways(all + 1), partitionCosts(all + 1) {}

  /// Returns whether the work was enough.
  bool fill();
  /// Nothing if none beats the cost to beat.
  std::optional<Placement> cheapest() const;

private:
  /// The cheapest way to run a set of ops, by its last partition.
  struct Way {
    double cost = unsupported;
    OpSet ops = 0;
    unsigned device = 0;
    const Way *before = nullptr;
  };

  std::vector<unsigned> members(OpSet ops) const;
  bool isDownSet(OpSet ops) const;
  /// By device; `unsupported` where the ops cannot be one partition.
  const Prices &costsOf(OpSet ops);
  void extend(OpSet done, OpSet last, double mostCost);

  const Graph &graph;
  OpSet all;
  double costToBeat;
  double workLeft;
  /// By set of ops.
  std::vector<std::map<Counts, Way>> ways;
  std::vector<Prices> partitionCosts;
};

std::vector<unsigned> DownSets::members(OpSet ops) const {
  std::vector<unsigned> result;
  for (unsigned op = 0; op < graph.numOps; ++op)
    if (ops >> op & 1)
      result.push_back(op);
  return result;
}

bool DownSets::isDownSet(OpSet ops) const {
  return llvm::all_of(members(ops), [&](unsigned op) {
    return llvm::all_of(graph.predecessors[op],
                        [&](unsigned earlier) { return ops >> earlier & 1; });
  });
}

const Prices &DownSets::costsOf(OpSet ops) {
  Prices &costs = partitionCosts[ops];
  if (!costs.empty())
    return costs;
  // A partition's price does not depend on where the other ops are.
  Placement placement = {{0, members(ops)}, {0, members(all & ~ops)}};
  uint64_t bytes = graph.weightBytes(placement[0].ops);
  for (unsigned device = 0; device < graph.numDevices; ++device) {
    placement[0].device = device;
    costs.push_back(bytes > graph.weightLimit[device]
                        ? unsupported
                        : price(graph.problem, placement)[0].total());
  }
  return costs;
}

void DownSets::extend(OpSet done, OpSet last, double mostCost) {
  for (const auto &[countsBefore, before] : ways[done & ~last]) {
    --workLeft;
    for (auto [device, added] : llvm::enumerate(costsOf(last))) {
      double cost = before.cost + added;
      uint64_t limit = graph.partitionLimit[device];
      if (cost >= mostCost || countsBefore[device] == limit)
        continue;
      Counts counts = countsBefore;
      counts[device] += limit != unlimited;
      if (Way &way = ways[done][counts]; cost < way.cost)
        way = {cost, last, unsigned(device), &before};
    }
  }
}

bool DownSets::fill() {
  ways[0][{}].cost = 0;
  for (OpSet done = 1; done <= all; ++done) {
    if (workLeft < 0)
      return false;
    if (!isDownSet(done))
      continue;
    double mostCost = costToBeat;
    for (unsigned op : members(all & ~done))
      mostCost -= *llvm::min_element(graph.costs(op));
    for (OpSet last = done; last; last = (last - 1) & done)
      extend(done, last, mostCost);
  }
  return true;
}

std::optional<Placement> DownSets::cheapest() const {
  const Way *best = nullptr;
  for (const auto &[counts, way] : ways[all])
    if (!best || way.cost < best->cost)
      best = &way;
  if (!best)
    return std::nullopt;
  Placement placement;
  for (; best->before; best = best->before)
    placement.insert(placement.begin(), {best->device, members(best->ops)});
  return placement;
}

} // namespace

void tryAllDownSets(const Graph &graph, Incumbent &incumbent, double work) {
  DownSets downSets(graph, incumbent.costToBeat(), work);
  if (!downSets.fill())
    return;
  if (std::optional<Placement> placement = downSets.cheapest())
    incumbent.offer(std::move(*placement));
  incumbent.raiseBound(unsupported);
}

} // namespace tac::solver
