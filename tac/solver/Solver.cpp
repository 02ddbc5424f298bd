#include "tac/solver/Solver.h"

#include "tac/solver/Baselines.h"
#include "tac/solver/Clustering.h"
#include "tac/solver/CutPoints.h"
#include "tac/solver/NarrowOrder.h"
#include "tac/solver/Search.h"

#include "llvm/ADT/StringExtras.h"

namespace tac::solver {
namespace {

/// Costs that differ by less than this fraction count as equal.
constexpr double tolerance = 1e-10;

/// The search's work at an effort of 1, in entries of states visited.
double usualWork(const Graph &graph) { return 200'000 + 40.0 * graph.numOps; }
constexpr size_t firstWidth = 16;
/// Bounds the memory, whatever the effort.
constexpr size_t maxWidth = 1 << 18;

/// The best placement so far, and the best bound.
class Incumbent {
public:
  explicit Incumbent(const Graph &graph) : graph(graph) {}

  bool exists() const { return best.cost != unsupported; }
  /// A placement is worth finding if it costs less than this.
  double costToBeat() const { return best.cost * (1 - tolerance); }
  bool isProved() const { return best.lowerBound >= costToBeat(); }

  /// Takes a bound on the placements that would beat this one.
  void raiseBound(double bound) {
    best.lowerBound = std::max(best.lowerBound, std::min(bound, best.cost));
  }
  /// The placement must be valid. Returns whether it was kept.
  bool offer(Placement placement);
  /// Offers the order's best cut points, and those of their clustering.
  void offerOrder(std::vector<unsigned> order);

  Solution take() {
    if (isProved())
      best.lowerBound = best.cost;
    return std::move(best);
  }

private:
  const Graph &graph;
  Solution best{.cost = unsupported};
  std::vector<std::vector<unsigned>> triedOrders;
};

/// Lower for the placement that wins a tie.
std::pair<size_t, size_t> tieRank(const Placement &placement) {
  size_t devices = 0;
  for (const Partition &partition : placement)
    devices += partition.device * partition.ops.size();
  return {devices, placement.size()};
}

bool Incumbent::offer(Placement placement) {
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

void Incumbent::offerOrder(std::vector<unsigned> order) {
  constexpr unsigned maxRounds = 3;
  for (unsigned round = 0;
       round < maxRounds && !llvm::is_contained(triedOrders, order); ++round) {
    std::optional<Placement> cut = bestCuts(graph, order);
    triedOrders.push_back(std::move(order));
    if (!cut)
      return;
    size_t numPartitions = cut->size();
    std::vector<unsigned> deviceOf(graph.numOps);
    for (const Partition &partition : *cut)
      for (unsigned op : partition.ops)
        deviceOf[op] = partition.device;
    if (!offer(std::move(*cut)) || numPartitions <= 2)
      return;
    Placement clustered = cluster(graph.problem, deviceOf);
    if (clustered.size() >= numPartitions)
      return;
    order = orderOf(clustered);
  }
}

/// Fails if the limits keep an op off every device that could run it.
Error checkRoom(const Graph &graph) {
  for (unsigned op = 0; op < graph.numOps; ++op) {
    if (*llvm::min_element(graph.costs(op)) != unsupported)
      continue;
    SmallVector<std::string> reasons;
    for (auto [device, cost] :
         llvm::zip(graph.problem.devices, graph.problem.ops[op].cost))
      if (cost != unsupported)
        reasons.push_back(
            device.maxPartitions == 0u
                ? llvm::formatv("the limit of {0} is 0 partitions", device.name)
                      .str()
                : llvm::formatv("its weights take {0} bytes, but the limit of "
                                "{1} is {2} bytes a partition",
                                graph.weightBytes(op), device.name,
                                *device.maxWeightBytes)
                      .str());
    return makeError("op {0} fits on no device that may run it: {1}", op,
                     llvm::join(reasons, "; "));
  }
  return Error::success();
}

/// Only limits on partitions can leave ops that each fit without a placement.
Error limitsNotMet(const Graph &graph, bool isProved) {
  SmallVector<std::string> limits;
  for (auto [index, device] : llvm::enumerate(graph.problem.devices)) {
    if (graph.partitionLimit[index] == unlimited)
      continue;
    limits.push_back(llvm::formatv("{0} may have at most {1} partition{2}",
                                   device.name, *device.maxPartitions,
                                   device.maxPartitions == 1u ? "" : "s"));
    if (graph.weightLimit[index] != unlimited)
      limits.back() +=
          llvm::formatv(" of {0} bytes of weights", *device.maxWeightBytes);
  }
  return makeError("{0} within the limits: {1}",
                   isProved ? "no placement is" : "no placement was found",
                   llvm::join(limits, "; "));
}

void offerKnownPlacements(const Problem &problem, ArrayRef<Placement> seeds,
                          Incumbent &incumbent) {
  auto offer = [&](Placement placement, bool isOrderValid) {
    bool isValid = !llvm::errorToBool(verify(problem, placement));
    for (Partition &partition : placement)
      llvm::sort(partition.ops);
    if (isValid || isOrderValid)
      incumbent.offerOrder(orderOf(placement));
    // Cut points can miss it where there are too many partitions to count.
    if (isValid)
      incumbent.offer(std::move(placement));
  };
  for (auto *baseline : {hostOnly, firstFit, largestFirstFit})
    if (!incumbent.isProved())
      offer(baseline(problem), true);
  for (const Placement &seed : seeds)
    if (!incumbent.isProved())
      offer(seed, false);
}

/// One walk over the ops, with its relaxations and its search.
class Approach {
public:
  Approach(const Graph &graph, const Spine &spine, std::vector<unsigned> order,
           Incumbent &incumbent)
      : walk(graph, spine, std::move(order)), incumbent(incumbent),
        withLaunches(walk, Relaxation::Launches::OnSpine) {}

  /// Offers the relaxation's bound and the placements that it suggests.
  void relax();
  /// Searches once, at the given width, and takes its work from `workLeft`.
  void searchAt(size_t width, double &workLeft);
  /// The next width worth trying, or 0.
  size_t nextWidth(double workLeft) const;
  /// The bound of the last search.
  double bound() const { return last.bound; }

  Walk walk;

private:
  /// Refines a relaxation for as long as that closes much of the gap.
  void tighten(Relaxation &relaxation, unsigned maxRounds);
  void offerSuggestion(const Relaxation &relaxation);

  Incumbent &incumbent;
  Relaxation withLaunches;
  std::optional<Relaxation> withoutLaunches;
  std::optional<Frontier> frontier;
  size_t lastWidth = 0;
  SearchResult last{.bound = 0};
};

void Approach::tighten(Relaxation &relaxation, unsigned maxRounds) {
  incumbent.raiseBound(relaxation.bound());
  for (; maxRounds > 0 && !incumbent.isProved(); --maxRounds) {
    double before = relaxation.bound();
    relaxation.refine();
    incumbent.raiseBound(relaxation.bound());
    if (relaxation.bound() - before <
        (incumbent.costToBeat() - relaxation.bound()) / 16)
      return;
  }
}

void Approach::offerSuggestion(const Relaxation &relaxation) {
  incumbent.offerOrder(
      orderOf(cluster(walk.graph.problem, relaxation.suggestDevices())));
}

void Approach::relax() {
  offerSuggestion(withLaunches);
  tighten(withLaunches, 8);
  if (!incumbent.isProved())
    offerSuggestion(withLaunches);
}

void Approach::searchAt(size_t width, double &workLeft) {
  if (!frontier) {
    frontier.emplace(walk);
    withoutLaunches.emplace(walk, Relaxation::Launches::Ignored);
    tighten(*withoutLaunches, 2);
  }
  if (leastWork(*frontier) > workLeft) {
    offerSuggestion(*withoutLaunches);
    return;
  }
  lastWidth = width;
  last = search(*frontier, {*frontier, withLaunches, *withoutLaunches},
                {incumbent.costToBeat(), width, workLeft});
  workLeft -= last.work;
  if (last.order)
    incumbent.offerOrder(std::move(*last.order));
  incumbent.raiseBound(last.bound);
}

size_t Approach::nextWidth(double workLeft) const {
  if (!last.wasNarrowed || lastWidth >= maxWidth)
    return 0;
  // Leaving work for one more search pays only if that can be much wider.
  double affordable = workLeft / last.work;
  double growth = affordable < 12 ? affordable : 4;
  return growth < 1.5 ? 0 : std::min<size_t>(maxWidth, growth * lastWidth);
}

/// Searches along two walks, which go wrong in different places, and then ever
/// more widely along the better, until the proof or the end of the work.
void searchWidely(Approach &first, double work, Incumbent &incumbent) {
  first.searchAt(firstWidth, work);
  if (incumbent.isProved())
    return;
  const Walk &walk = first.walk;
  Approach *better = &first;
  std::optional<Approach> second;
  if (std::vector<unsigned> order =
          narrowOrder(walk.graph, walk.spine, Branch::Deepest);
      order != walk.order) {
    second.emplace(walk.graph, walk.spine, std::move(order), incumbent);
    second->relax();
    if (!incumbent.isProved())
      second->searchAt(firstWidth, work);
    if (second->bound() > first.bound())
      better = &*second;
  }
  while (!incumbent.isProved() && better->nextWidth(work))
    better->searchAt(better->nextWidth(work), work);
}

} // namespace

Expected<Solution> solve(const Problem &problem, const SolverOptions &options) {
  TAC_TRY(check(problem));
  if (problem.ops.empty())
    return Solution();
  Graph graph(problem);
  TAC_TRY(checkRoom(graph));

  Incumbent incumbent(graph);
  Spine spine(graph);
  Approach approach(graph, spine, narrowOrder(graph, spine, Branch::Earliest),
                    incumbent);
  approach.relax();
  offerKnownPlacements(problem, options.seeds, incumbent);

  // Any effort is better spent than failing for want of it.
  double effort =
      incumbent.exists() ? options.effort : std::max(1.0, options.effort);
  if (!incumbent.isProved() && effort > 0)
    searchWidely(approach, effort * usualWork(graph), incumbent);
  if (!incumbent.exists())
    return limitsNotMet(graph, incumbent.isProved());
  Solution solution = incumbent.take();
  TAC_TRY(verify(problem, solution.placement));
  return solution;
}

} // namespace tac::solver
