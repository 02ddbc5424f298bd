// The ops in the order in which they are decided, and the links between them.
#pragma once

#include "tac/solver/Spine.h"

#include "llvm/ADT/Sequence.h"

namespace tac::solver {

/// A pair of ops for which, if they are on different devices, every placement
/// pays at least the link's `leave` and `enter` prices. No payment is claimed
/// by two links.
struct Link {
  /// Steps of the walk. `from` is the earlier.
  unsigned from = 0;
  unsigned to = 0;
  /// What `to` reads, if the link is about a tensor.
  unsigned tensor = none;
  /// Whether `to` depends on `from`. These links imply all dependencies.
  bool isDependency = true;
  /// Whether the link joins two neighbours on the spine.
  bool isSpine = false;
};

/// A step decides one op. The walk's order is that of the decisions, and says
/// nothing about the order in which the ops will run.
class Walk {
public:
  /// `ops` must be in an order of dependency.
  Walk(const Graph &graph, const Spine &spine, std::vector<unsigned> ops);

  unsigned size() const { return order.size(); }
  /// The links that end at `step`, by rising `from`.
  auto linksInto(unsigned step) const {
    return llvm::seq(firstLink[step], firstLink[step + 1]);
  }
  /// Prices by the device of the link's `from`, and by that of its `to`.
  const double *leave(size_t link) const {
    return &linkPrices[2 * link * graph.numDevices];
  }
  const double *enter(size_t link) const {
    return leave(link) + graph.numDevices;
  }
  /// By device: the op's cost, and the transfers that it cannot avoid.
  const double *ownPrices(size_t step) const {
    return &stepPrices[step * graph.numDevices];
  }
  double launch(unsigned device) const {
    return std::min(graph.launch(device), ceiling);
  }

  const Graph &graph;
  const Spine &spine;
  /// By step, the op; and by op, the step.
  std::vector<unsigned> order, stepOf;
  std::vector<Link> links;
  Lists linksFrom;

private:
  friend class Linker;

  /// Links' prices are cut off here, above the cost of any sensible placement,
  /// so that a prohibitive one cannot drown the others in rounding errors.
  double ceiling = 0;
  std::vector<unsigned> firstLink;
  std::vector<double> linkPrices, stepPrices;
};

} // namespace tac::solver
