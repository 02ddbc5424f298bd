// The best placement and the best bound that the solver has so far.
#pragma once

#include "tac/solver/Graph.h"
#include "tac/solver/Solver.h"

namespace tac::solver {

class Incumbent {
public:
  explicit Incumbent(const Graph &graph) : graph(graph) {}

  bool exists() const { return best.cost != unsupported; }
  const Placement &placement() const { return best.placement; }
  /// A placement is worth finding if it costs less than this.
  double costToBeat() const { return best.cost * (1 - tolerance); }
  bool isProved() const { return best.lowerBound >= costToBeat(); }

  /// Takes a bound on the placements that would beat this one.
  void raiseBound(double bound) {
    best.lowerBound = std::max(best.lowerBound, std::min(bound, best.cost));
  }
  /// Offers a valid placement, and its order.
  void offer(Placement placement);
  /// Offers the order's best cut points, and those of their clustering.
  void offerOrder(std::vector<unsigned> order);

  Solution take() {
    if (isProved())
      best.lowerBound = best.cost;
    return std::move(best);
  }

private:
  /// Costs that differ by less than this fraction count as equal.
  static constexpr double tolerance = 1e-10;

  /// Returns whether it was.
  bool keepIfBetter(Placement placement);

  const Graph &graph;
  Solution best{.cost = unsupported};
  std::vector<std::vector<unsigned>> triedOrders;
};

} // namespace tac::solver
