#include "tac/plan/Blockers.h"

#include "tac/plan/Summary.h"
#include "tac/plan/WhatIf.h"
#include "tac/support/Text.h"

#include "llvm/ADT/Sequence.h"

#include <map>

namespace tac {
namespace {

/// The ops in all the problems that are solved again come to about this many.
constexpr size_t opsToSolve = 400'000;
constexpr size_t minSolvesPerFamily = 12;
constexpr size_t maxSolvesPerFamily = 96;
constexpr size_t maxPairsPerFamily = 2;
/// A saving below this share of the plan's cost is lost in the prices' errors.
constexpr double negligibleShare = 1e-3;
/// Obstacles pay together if they save this much more than the sum of theirs.
constexpr double synergy = 1.05;

constexpr size_t maxBlockersPrinted = 8;
constexpr size_t maxObstaclesPrinted = 4;

struct Candidate {
  Obstacle obstacle;
  /// The pairs of op and device that it refuses.
  std::vector<std::pair<unsigned, unsigned>> refused;
  /// What those ops cost in the plan, which tells where to look first.
  double stake = 0;
};

/// Obstacles that are tried together: a device's own, or the user's.
using Family = std::vector<Candidate>;

std::vector<Family> findFamilies(const SubgraphPlan &subgraph) {
  const solver::Problem &problem = subgraph.problem;
  const solver::Placement &placement = subgraph.solution.placement;
  std::vector<unsigned> partitions = partitionsOfOps(placement);
  std::vector<Family> families(problem.devices.size() + 1);
  unsigned user = problem.devices.size();
  std::map<std::tuple<unsigned, StringRef, StringRef>, size_t> positions;
  for (auto [op, record] : llvm::enumerate(subgraph.ops))
    for (auto [index, there] : llvm::enumerate(record.devices)) {
      auto device = static_cast<unsigned>(index);
      const solver::Prices &cost = problem.ops[op].cost;
      if (cost[device] != solver::unsupported)
        continue;
      const Refusal &refusal = *there.refusal;
      if (refusal.byUser && !there.supported)
        continue;
      unsigned owner = refusal.byUser ? user : device;
      Family &family = families[owner];
      StringRef type = refusal.byUser ? StringRef() : StringRef(record.type);
      auto [entry, isNew] =
          positions.try_emplace({owner, type, refusal.rule}, family.size());
      if (isNew)
        family.push_back({{device, refusal.byUser, refusal.reason}});
      Candidate &candidate = family[entry->second];
      candidate.refused.emplace_back(op, device);
      std::vector<unsigned> &ops = candidate.obstacle.ops;
      if (ops.empty() || ops.back() != op) {
        ops.push_back(op);
        candidate.stake += cost[placement[partitions[op]].device];
      }
    }
  for (auto [index, device] : llvm::enumerate(problem.devices))
    if (hasLimits(device))
      families[user].push_back(
          {{static_cast<unsigned>(index), true,
            device.name + " is limited to " + describeLimits(device)}});
  llvm::erase_if(families, [](const Family &f) { return f.empty(); });
  return families;
}

/// Finds the blockers in one family with a bounded number of solves.
class FamilySearch {
public:
  FamilySearch(const SubgraphPlan &subgraph, const Family &family,
               size_t solves, BlockerRanking &ranking)
      : subgraph(subgraph), family(family), solvesLeft(solves),
        ranking(ranking), alone(family.size()) {}

  void run() {
    Choice all = llvm::to_vector(llvm::seq<unsigned>(family.size()));
    Outcome ceiling = tryWithout(all);
    if (!pays(ceiling))
      return;
    llvm::stable_sort(all, [&](unsigned a, unsigned b) {
      return std::pair(llvm::is_contained(ceiling.used, a), family[a].stake) >
             std::pair(llvm::is_contained(ceiling.used, b), family[b].stake);
    });
    trySingles(all);
    ceiling = trim(std::move(ceiling));
    if (paysOnlyTogether(ceiling))
      report(ceiling);
    tryPairs(all, ceiling.used);
  }

private:
  /// Positions in the family.
  using Choice = SmallVector<unsigned>;

  struct Outcome {
    /// The removed obstacles that would have stood in the new plan's way.
    Choice used;
    double saving = 0;
    size_t partitions = 0;
  };

  Outcome tryWithout(ArrayRef<unsigned> choice) {
    --solvesLeft;
    solver::Problem problem = subgraph.problem;
    for (unsigned i : choice) {
      if (family[i].refused.empty())
        removeLimits(problem.devices[family[i].obstacle.device]);
      for (auto [op, device] : family[i].refused)
        problem.ops[op].cost[device] =
            subgraph.ops[op].devices[device].plainCost;
    }
    std::optional<solver::Solution> solution =
        solveAgain(subgraph, problem, /*effort=*/0);
    // A plan that was valid before owes nothing to the removal.
    if (!solution || !llvm::errorToBool(
                         solver::verify(subgraph.problem, solution->placement)))
      return {};
    const solver::Placement &placement = solution->placement;
    std::vector<unsigned> partitions = partitionsOfOps(placement);
    Outcome outcome{
        {}, subgraph.solution.cost - solution->cost, placement.size()};
    for (unsigned i : choice)
      if (family[i].refused.empty() ||
          llvm::any_of(family[i].refused, [&](const auto &refused) {
            return placement[partitions[refused.first]].device ==
                   refused.second;
          }))
        outcome.used.push_back(i);
    llvm::sort(outcome.used);
    return outcome;
  }

  double negligible() const { return negligibleShare * subgraph.solution.cost; }
  bool pays(const Outcome &outcome) const {
    return outcome.saving > negligible();
  }

  bool paysOnlyTogether(const Outcome &outcome) const {
    double separately = 0;
    for (unsigned i : outcome.used)
      separately += alone[i];
    return outcome.used.size() > 1 &&
           outcome.saving > synergy * separately + negligible();
  }

  void trySingles(ArrayRef<unsigned> order) {
    ArrayRef<unsigned> tried = order.take_front(solvesLeft * 2 / 3);
    ranking.untried += order.size() - tried.size();
    for (unsigned i : tried) {
      Outcome outcome = tryWithout(i);
      alone[i] = outcome.saving;
      if (pays(outcome))
        report(outcome);
    }
  }

  /// Puts back each obstacle that adds nothing to what the others save.
  Outcome trim(Outcome best) {
    double wanted = best.saving - negligible();
    for (unsigned i : Choice(best.used)) {
      Choice rest = best.used;
      llvm::erase(rest, i);
      if (rest.empty() || solvesLeft == 0)
        break;
      if (Outcome outcome = tryWithout(rest); outcome.saving >= wanted)
        best = std::move(outcome);
    }
    return best;
  }

  void tryPairs(ArrayRef<unsigned> order, const Choice &reported) {
    std::vector<Outcome> pairs;
    for (size_t second = 1; second < order.size(); ++second)
      for (size_t first = 0; first < second && solvesLeft > 0; ++first)
        if (Outcome outcome = tryWithout({order[first], order[second]});
            outcome.used != reported && paysOnlyTogether(outcome))
          pairs.push_back(std::move(outcome));
    llvm::stable_sort(pairs, [](const Outcome &a, const Outcome &b) {
      return a.saving > b.saving;
    });
    for (const Outcome &pair : ArrayRef(pairs).take_front(maxPairsPerFamily))
      report(pair);
  }

  void report(const Outcome &outcome) {
    Blocker blocker{{}, outcome.saving, outcome.partitions};
    for (unsigned i : outcome.used)
      blocker.obstacles.push_back(family[i].obstacle);
    ranking.blockers.push_back(std::move(blocker));
  }

  const SubgraphPlan &subgraph;
  const Family &family;
  size_t solvesLeft;
  BlockerRanking &ranking;
  /// What each obstacle saves by itself.
  std::vector<double> alone;
};

void printObstacle(const Plan &plan, const SubgraphPlan &subgraph,
                   const Obstacle &obstacle, raw_ostream &out) {
  out << "       "
      << (obstacle.byUser ? "Your constraint"
                          : plan.devices[obstacle.device].name);
  if (size_t count = obstacle.ops.size()) {
    out << ", " << describeIndex(subgraph.ops[obstacle.ops.front()]);
    if (count > 1)
      out << " and " << count - 1 << " more";
  }
  out << ": " << printable(obstacle.reason) << '\n';
}

void printRanking(const Plan &plan, const SubgraphPlan &subgraph,
                  const BlockerRanking &ranking, raw_ostream &out) {
  out << "\nBlockers in " << printable(subgraph.name)
      << ", by the predicted time that removing each would save"
      << (subgraph.isEntry ? ":\n" : " in one call:\n");
  for (auto [rank, blocker] : llvm::enumerate(
           ArrayRef(ranking.blockers).take_front(maxBlockersPrinted))) {
    ArrayRef<Obstacle> obstacles = blocker.obstacles;
    out << llvm::formatv("  {0,2}.  {1} ({2:F1}%), leaving {3}", rank + 1,
                         formatCost(blocker.saving, plan.unit),
                         100 * blocker.saving / subgraph.solution.cost,
                         counted(blocker.partitions, "partition"));
    if (obstacles.size() > 1)
      out << ", if these " << obstacles.size() << " go together";
    out << '\n';
    for (const Obstacle &obstacle : obstacles.take_front(maxObstaclesPrinted))
      printObstacle(plan, subgraph, obstacle, out);
    if (obstacles.size() > maxObstaclesPrinted)
      out << "       and " << obstacles.size() - maxObstaclesPrinted
          << " more\n";
  }
  if (ranking.blockers.size() > maxBlockersPrinted)
    out << "  and " << ranking.blockers.size() - maxBlockersPrinted
        << " more; --report lists them all\n";
  if (ranking.untried)
    out << "  " << counted(ranking.untried, "smaller obstacle")
        << " not tried alone, to bound the work\n";
}

} // namespace

std::vector<BlockerRanking> rankBlockers(const Plan &plan) {
  std::vector<std::vector<Family>> families;
  size_t opsPerRound = 1;
  for (const SubgraphPlan &subgraph : plan.subgraphs) {
    families.push_back(findFamilies(subgraph));
    opsPerRound += families.back().size() * subgraph.ops.size();
  }
  size_t solves = std::clamp(opsToSolve / opsPerRound, minSolvesPerFamily,
                             maxSolvesPerFamily);

  std::vector<BlockerRanking> rankings(plan.subgraphs.size());
  for (auto [i, ranking] : llvm::enumerate(rankings)) {
    for (const Family &family : families[i])
      FamilySearch(plan.subgraphs[i], family, solves, ranking).run();
    llvm::stable_sort(ranking.blockers, [](const Blocker &a, const Blocker &b) {
      return a.saving > b.saving;
    });
  }
  return rankings;
}

void printBlockers(const Plan &plan, ArrayRef<BlockerRanking> rankings,
                   raw_ostream &out) {
  bool any = false;
  for (auto [subgraph, ranking] : llvm::zip(plan.subgraphs, rankings))
    if (!ranking.blockers.empty() || ranking.untried) {
      printRanking(plan, subgraph, ranking, out);
      any = true;
    }
  if (!any)
    out << "\nNo blockers: removing refusals and constraints would save no "
           "predicted time.\n";
}

} // namespace tac
