#include "tac/solver/Solver.h"

#include "tac/solver/Baselines.h"
#include "tac/solver/CutPoints.h"

namespace tac::solver {

Expected<Solution> solve(const Problem &problem, const SolverOptions &options) {
  TAC_TRY(check(problem));
  Graph graph(problem);
  std::vector<Placement> starts = {hostOnly(problem), firstFit(problem),
                                   largestFirstFit(problem)};
  for (const Placement &seed : options.seeds)
    if (!llvm::errorToBool(verify(problem, seed)))
      starts.push_back(seed);
  Solution best{.cost = unsupported};
  for (const Placement &start : starts)
    if (std::optional<Placement> cut = bestCuts(graph, orderOf(start)))
      if (double cost = totalCost(problem, *cut); cost < best.cost)
        best = {std::move(*cut), cost};
  if (best.cost == unsupported)
    return makeError("no placement was found within the devices' limits");
  TAC_TRY(verify(problem, best.placement));
  return best;
}

} // namespace tac::solver
