#include "tac/solver/Search.h"

#include "llvm/ADT/DenseMap.h"

namespace tac::solver {
namespace {

/// What making a state costs beyond its entries, in units of one entry.
constexpr double workPerState = 4;
/// Only so many moves are tried for each state that can be kept.
constexpr size_t movesPerState = 3;
/// Each state is checked against so many of the best of its kind.
constexpr size_t numDominators = 6;

/// One op's place in a placement. Stages go by their openers.
struct Decision {
  /// The position in the history of the decision before.
  unsigned previous = none;
  /// `none` on a free device.
  unsigned stage = none;
  /// For a stage that the op opens: the one that runs next, or `none`.
  unsigned nextStage = none;
};

/// The ops in the order of their stages, given each step's decision.
std::vector<unsigned> orderOf(const Walk &walk, ArrayRef<Decision> decisions) {
  // New stages go near the end, so this is not quadratic.
  std::vector<unsigned> stages;
  for (auto [step, decision] : llvm::enumerate(decisions)) {
    if (decision.stage != step)
      continue;
    auto next = stages.end();
    while (decision.nextStage != none && *--next != decision.nextStage) {
    }
    stages.insert(next, step);
  }

  std::vector<unsigned> placeOf(walk.size());
  for (auto [index, opener] : llvm::enumerate(stages))
    placeOf[walk.order[opener]] = 2 * index + 1;
  for (auto [op, decision] : llvm::zip(walk.order, decisions)) {
    if (decision.stage != none) {
      placeOf[op] = placeOf[walk.order[decision.stage]];
      continue;
    }
    for (unsigned earlier : walk.graph.predecessors[op])
      placeOf[op] = std::max(placeOf[op], (placeOf[earlier] + 1) / 2 * 2);
  }

  std::vector<unsigned> order = walk.order;
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::pair(placeOf[a], a) < std::pair(placeOf[b], b);
  });
  return order;
}

/// Equal for states that have used the same of their limited partitions. Bounds
/// know nothing of limits, and so favour states that have used theirs up; each
/// kind therefore gets its share of the width.
uint64_t kindOf(const State &state) {
  if (state.launches.empty())
    return 0;
  uint64_t kind = 0;
  for (unsigned count : state.launches)
    kind = kind * 0x10001 + count;
  kind *= maxStages + 1;
  for (const Stage &stage : state.stages)
    kind += state.launches[stage.device] > 0;
  return kind;
}

class Beam {
public:
  Beam(Frontier &frontier, const Estimator &estimator,
       const SearchLimits &limits)
      : frontier(frontier), estimator(estimator), limits(limits) {}

  SearchResult run();

private:
  struct Node {
    State state;
    Bounds bounds;
    SmallVector<Bounds, 4> regrets;
    Decision decision;
  };
  /// A light handle on a node, for sorting.
  struct Entry {
    uint64_t kind = 0;
    double bound = 0;
    unsigned node = 0;
    /// How many of its kind have lower bounds.
    unsigned rank = 0;
  };
  /// The states of one step. Nodes are reused, to save allocations.
  struct Generation {
    std::vector<Node> nodes;
    std::vector<Entry> entries;
  };
  struct Plan {
    /// Lower for a move that is more worth trying.
    double priority = 0;
    double bound = 0;
    unsigned parent = 0;
    Move move;
  };

  void planMoves(size_t width);
  void makeChild(const Plan &plan);
  void dropDominated();
  void narrow(size_t width);
  void giveUp(double bound) {
    result.bound = std::min(result.bound, bound);
    result.wasNarrowed = true;
  }
  std::vector<unsigned> traceBack() const;

  Frontier &frontier;
  const Estimator &estimator;
  const SearchLimits &limits;
  SearchResult result;
  Generation parents, children;
  std::vector<Plan> plans;
  /// The parents' decisions are the last ones here, in their order.
  std::vector<Decision> history;
  llvm::DenseMap<uint64_t, unsigned> entryOfHash;
};

void Beam::planMoves(size_t width) {
  plans.clear();
  SmallVector<Move, 16> moves;
  double bestOfKind = 0;
  for (auto [index, entry] : llvm::enumerate(parents.entries)) {
    if (index == 0 || entry.kind != parents.entries[index - 1].kind)
      bestOfKind = entry.bound;
    const Node &parent = parents.nodes[entry.node];
    listMoves(frontier, parent.state, moves);
    for (Move move : moves) {
      Bounds bounds = parent.bounds;
      bounds += parent.regrets[move.device];
      if (isGap(move.place))
        bounds.without += frontier.walk.launch(move.device);
      if (bounds.best() < limits.costToBeat)
        plans.push_back(
            {bounds.best() - bestOfKind, bounds.best(), unsigned(index), move});
    }
  }

  // A few more moves cost little, and a narrow beam needs the choice.
  size_t most = movesPerState * width + 4;
  if (plans.size() <= most)
    return;
  std::nth_element(
      plans.begin(), plans.begin() + most, plans.end(),
      [](const Plan &a, const Plan &b) {
        return std::tie(a.priority, a.parent, a.move.place, a.move.device) <
               std::tie(b.priority, b.parent, b.move.place, b.move.device);
      });
  for (const Plan &plan : llvm::drop_begin(plans, most))
    giveUp(plan.bound);
  plans.resize(most);
}

void Beam::makeChild(const Plan &plan) {
  unsigned index = children.entries.size();
  if (index == children.nodes.size())
    children.nodes.emplace_back().regrets.resize(
        frontier.walk.graph.numDevices);
  Node &child = children.nodes[index];
  const State &parent = parents.nodes[parents.entries[plan.parent].node].state;
  applyMove(frontier, parent, plan.move, child.state);
  if (child.state.stages.size() == maxStages) {
    result.bound = std::min(result.bound, plan.bound);
    closeFirstStage(frontier, child.state);
  }
  child.bounds = estimator.estimate(child.state, child.regrets);
  if (child.bounds.best() >= limits.costToBeat)
    return;

  unsigned previous = history.size() - parents.entries.size() + plan.parent;
  unsigned stage = plan.move.place / 2;
  unsigned there =
      stage < parent.stages.size() ? parent.stages[stage].opener : none;
  if (!isGap(plan.move.place))
    child.decision = {previous, there};
  else if (frontier.isFree(plan.move.device))
    child.decision = {previous};
  else
    child.decision = {previous, frontier.numDecided - 1, there};
  children.entries.push_back({kindOf(child.state), child.bounds.best(), index});
}

/// Leaves the entries sorted by kind, then by bound.
void Beam::dropDominated() {
  std::vector<Entry> &entries = children.entries;
  if (entries.size() < 2)
    return;
  llvm::sort(entries, [](const Entry &a, const Entry &b) {
    return std::tie(a.kind, a.bound, a.node) <
           std::tie(b.kind, b.bound, b.node);
  });
  entryOfHash.clear();
  size_t numKept = 0, kindBegin = 0, best = 0;
  for (Entry entry : entries) {
    const State &state = children.nodes[entry.node].state;
    auto isDominatedBy = [&](size_t kept) {
      return dominates(frontier, children.nodes[entries[kept].node].state,
                       state);
    };
    if (numKept > 0 && entry.kind != entries[numKept - 1].kind)
      kindBegin = numKept;
    entry.rank = numKept - kindBegin;
    size_t dominatorsEnd = std::min(numKept, kindBegin + numDominators);
    if ((best < kindBegin && isDominatedBy(best)) ||
        llvm::any_of(llvm::seq(kindBegin, dominatorsEnd), isDominatedBy))
      continue;
    if (entry.rank >= numDominators) {
      // The map reserves the largest keys for itself.
      auto [twin, isNew] = entryOfHash.try_emplace(state.hash() >> 1, numKept);
      if (!isNew && isDominatedBy(twin->second))
        continue;
    }
    if (entry.bound < entries[best].bound)
      best = numKept;
    entries[numKept++] = entry;
  }
  entries.resize(numKept);
}

void Beam::narrow(size_t width) {
  std::vector<Entry> &entries = children.entries;
  if (entries.size() <= width)
    return;
  auto isBefore = [](const Entry &a, const Entry &b) {
    return std::tie(a.rank, a.bound, a.node) <
           std::tie(b.rank, b.bound, b.node);
  };
  std::vector<Entry> ranked = entries;
  std::nth_element(ranked.begin(), ranked.begin() + width, ranked.end(),
                   isBefore);
  llvm::erase_if(entries, [&](const Entry &entry) {
    if (isBefore(entry, ranked[width]))
      return false;
    giveUp(entry.bound);
    return true;
  });
}

SearchResult Beam::run() {
  frontier.reset();
  Node &root = parents.nodes.emplace_back();
  root.state = initialState(frontier.walk.graph);
  root.regrets.resize(frontier.walk.graph.numDevices);
  parents.entries = {{}};
  history = {{}};

  double workToFinish = leastWork(frontier);
  double reserve = workToFinish / 8;
  while (frontier.numDecided < frontier.walk.size()) {
    frontier.advance();
    // Most steps need few states, so one step may take more than its share.
    double affordable =
        4 * (limits.work - result.work) / std::max(workToFinish, reserve);
    auto width = size_t(std::clamp(affordable, 1.0, double(limits.width)));
    planMoves(width);
    result.work += plans.size() * (frontier.size() + workPerState);
    workToFinish -= movesPerState * (frontier.size() + workPerState);

    children.entries.clear();
    for (const Plan &plan : plans)
      makeChild(plan);
    dropDominated();
    narrow(width);
    if (children.entries.empty())
      return result;
    for (const Entry &entry : children.entries)
      history.push_back(children.nodes[entry.node].decision);
    std::swap(parents, children);
  }
  result.order = traceBack();
  return result;
}

std::vector<unsigned> Beam::traceBack() const {
  auto cheapest =
      llvm::min_element(parents.entries, [](const Entry &a, const Entry &b) {
        return a.bound < b.bound;
      });
  std::vector<Decision> decisions(frontier.walk.size(),
                                  parents.nodes[cheapest->node].decision);
  for (size_t step = decisions.size() - 1; step > 0; --step)
    decisions[step - 1] = history[decisions[step].previous];
  return orderOf(frontier.walk, decisions);
}

} // namespace

double leastWork(const Frontier &frontier) {
  return movesPerState *
         (frontier.area() + workPerState * frontier.walk.size());
}

SearchResult search(Frontier &frontier, const Estimator &estimator,
                    const SearchLimits &limits) {
  return Beam(frontier, estimator, limits).run();
}

} // namespace tac::solver
