#include "tac/solver/Strategy.h"

#include "tac/solver/Baselines.h"
#include "tac/solver/Clustering.h"
#include "tac/solver/DownSets.h"
#include "tac/solver/NarrowOrder.h"
#include "tac/solver/Resequencing.h"
#include "tac/solver/Search.h"
#include "tac/solver/Surcharges.h"

namespace tac::solver {
namespace {

/// The search's work at an effort of 1, in entries of states visited.
double usualWork(const Graph &graph) { return 200'000 + 40.0 * graph.numOps; }

constexpr size_t firstWidth = 16;

/// Bounds the memory, whatever the effort.
size_t maxWidth(const Walk &walk) { return (1 << 24) / (walk.size() + 256); }

void offerKnownPlacements(const Problem &problem, ArrayRef<Placement> seeds,
                          Incumbent &incumbent) {
  auto isValid = [&](const Placement &placement) {
    return !llvm::errorToBool(verify(problem, placement));
  };
  for (auto *baseline : {hostOnly, firstFit, largestFirstFit}) {
    if (incumbent.isProved())
      return;
    if (Placement placement = baseline(problem); isValid(placement))
      incumbent.offer(std::move(placement));
    else
      incumbent.offerOrder(orderOf(placement));
  }
  for (const Placement &seed : seeds)
    if (!incumbent.isProved() && isValid(seed))
      incumbent.offer(seed);
}

/// One walk over the ops, with its relaxations and its search.
class Approach {
public:
  Approach(const Graph &graph, const Spine &spine, std::vector<unsigned> order,
           Incumbent &incumbent)
      : walk(graph, spine, std::move(order)), incumbent(incumbent),
        withLaunches(std::in_place, walk, Prices(graph.numDevices)) {}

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
  std::optional<Relaxation> withLaunches, withoutLaunches;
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
      orderOf(cluster(walk.graph.problem, relaxation.suggestLabels())));
}

void Approach::relax() {
  offerSuggestion(*withLaunches);
  if (!incumbent.isProved() && incumbent.exists())
    if (std::optional<Prices> surcharges =
            findSurcharges(walk, *withLaunches, incumbent.costToBeat()))
      withLaunches.emplace(walk, *surcharges);
  tighten(*withLaunches, 8);
  if (!incumbent.isProved())
    offerSuggestion(*withLaunches);
}

void Approach::searchAt(size_t width, double &workLeft) {
  if (!frontier) {
    frontier.emplace(walk);
    withoutLaunches.emplace(walk);
    tighten(*withoutLaunches, 2);
  }
  if (leastWork(*frontier) > workLeft) {
    offerSuggestion(*withoutLaunches);
    return;
  }
  lastWidth = width;
  last = search(*frontier, {*frontier, *withLaunches, *withoutLaunches},
                {incumbent.costToBeat(), width, workLeft});
  workLeft -= last.work;
  if (last.placement)
    incumbent.offer(std::move(*last.placement));
  incumbent.raiseBound(last.bound);
}

size_t Approach::nextWidth(double workLeft) const {
  if (!last.wasNarrowed || lastWidth >= maxWidth(walk))
    return 0;
  // Leaving work for one more search pays only if that can be much wider.
  double affordable = workLeft / last.work;
  double growth = affordable < 12 ? affordable : 4;
  return growth < 1.5 ? 0
                      : std::min<size_t>(maxWidth(walk), growth * lastWidth);
}

/// Searches along two walks, which go wrong in different places, and then ever
/// more widely along the better, until the proof or the end of the work.
void searchWidely(Approach &first, double work, Incumbent &incumbent) {
  double localWork = work / 2;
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
  resequence(better->walk, incumbent, localWork);
  while (!incumbent.isProved() && better->nextWidth(work))
    better->searchAt(better->nextWidth(work), work);
}

} // namespace

void searchOrders(const Graph &graph, const SolverOptions &options,
                  Incumbent &incumbent) {
  Spine spine(graph);
  Approach approach(graph, spine, narrowOrder(graph, spine, Branch::Earliest),
                    incumbent);
  approach.relax();
  offerKnownPlacements(graph.problem, options.seeds, incumbent);

  // Some effort is better than failing for want of it.
  double effort =
      incumbent.exists() ? options.effort : std::max(1.0, options.effort);
  if (!incumbent.isProved() && effort > 0)
    searchWidely(approach, effort * usualWork(graph), incumbent);
  // Few graphs get this far, and an exact answer is worth far more work.
  if (!incumbent.isProved() && effort > 0 && graph.numOps <= maxOpsForDownSets)
    tryAllDownSets(graph, incumbent, 100 * effort * usualWork(graph));
}

} // namespace tac::solver
