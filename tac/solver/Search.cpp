#include "tac/solver/Search.h"

#include "tac/solver/Decision.h"

#include "llvm/ADT/DenseMap.h"

namespace tac::solver {
namespace {

/// What making a state costs beyond its entries, in units of one entry.
constexpr double workPerState = 4;
/// Only so many moves are tried for each state that can be kept.
constexpr size_t movesPerState = 3;
/// Each state is checked against so many of the best of its kind.
constexpr size_t numDominators = 6;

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
  struct Record {
    Decision decision;
    /// The position in the history of the record before.
    unsigned previous = none;
  };
  struct Node {
    State state;
    Bounds bounds;
    SmallVector<Bounds, 4> regrets;
    Record record;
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
  struct Trial {
    /// Lower for a move that is more worth trying.
    double priority = 0;
    double bound = 0;
    unsigned parent = 0;
    Move move;
  };

  void chooseTrials(size_t width);
  void makeChild(const Trial &trial);
  void dropDominated();
  void narrow(size_t width);
  void giveUp(double bound) {
    result.bound = std::min(result.bound, bound);
    result.wasNarrowed = true;
  }
  Placement traceBack() const;

  Frontier &frontier;
  const Estimator &estimator;
  const SearchLimits &limits;
  SearchResult result;
  Generation parents, children;
  std::vector<Trial> trials;
  /// The parents' records are the last ones here, in their order.
  std::vector<Record> history;
  llvm::DenseMap<uint64_t, unsigned> entryOfHash;
};

void Beam::chooseTrials(size_t width) {
  trials.clear();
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
        trials.push_back(
            {bounds.best() - bestOfKind, bounds.best(), unsigned(index), move});
    }
  }

  // A few more moves cost little, and a narrow beam needs the choice.
  size_t most = movesPerState * width + 4;
  if (trials.size() <= most)
    return;
  std::nth_element(
      trials.begin(), trials.begin() + most, trials.end(),
      [](const Trial &a, const Trial &b) {
        return std::tie(a.priority, a.parent, a.move.place, a.move.device) <
               std::tie(b.priority, b.parent, b.move.place, b.move.device);
      });
  for (const Trial &trial : llvm::drop_begin(trials, most))
    giveUp(trial.bound);
  trials.resize(most);
}

void Beam::makeChild(const Trial &trial) {
  unsigned index = children.entries.size();
  if (index == children.nodes.size())
    children.nodes.emplace_back().regrets.resize(
        frontier.walk.graph.numDevices);
  Node &child = children.nodes[index];
  const State &parent = parents.nodes[parents.entries[trial.parent].node].state;
  applyMove(frontier, parent, trial.move, child.state);
  if (child.state.stages.size() == maxStages) {
    result.bound = std::min(result.bound, trial.bound);
    closeFirstStage(frontier, child.state);
  }
  child.bounds = estimator.estimate(child.state, child.regrets);
  if (child.bounds.best() >= limits.costToBeat)
    return;

  unsigned previous = history.size() - parents.entries.size() + trial.parent;
  unsigned stage = trial.move.place / 2;
  unsigned there =
      stage < parent.stages.size() ? parent.stages[stage].opener : none;
  Decision decision{trial.move.device};
  if (!isGap(trial.move.place))
    decision.stage = there;
  else if (!frontier.isFree(trial.move.device))
    decision = {trial.move.device, frontier.numDecided - 1, there};
  child.record = {decision, previous};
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
    chooseTrials(width);
    result.work += trials.size() * (frontier.size() + workPerState);
    workToFinish -= movesPerState * (frontier.size() + workPerState);

    children.entries.clear();
    for (const Trial &trial : trials)
      makeChild(trial);
    dropDominated();
    narrow(width);
    if (children.entries.empty())
      return result;
    for (const Entry &entry : children.entries)
      history.push_back(children.nodes[entry.node].record);
    std::swap(parents, children);
  }
  result.placement = traceBack();
  return result;
}

Placement Beam::traceBack() const {
  auto cheapest =
      llvm::min_element(parents.entries, [](const Entry &a, const Entry &b) {
        return a.bound < b.bound;
      });
  std::vector<Decision> decisions(frontier.walk.size());
  const Record *record = &parents.nodes[cheapest->node].record;
  for (Decision &decision : llvm::reverse(decisions)) {
    decision = record->decision;
    record = &history[record->previous];
  }
  return replay(frontier.walk, decisions);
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
