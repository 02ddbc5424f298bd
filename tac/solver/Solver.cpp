#include "tac/solver/Solver.h"

#include "tac/solver/Baselines.h"
#include "tac/solver/Bundles.h"
#include "tac/solver/Strategy.h"

#include "llvm/ADT/StringExtras.h"

namespace tac::solver {
namespace {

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

Expected<Solution> solveBundled(const Problem &problem, SolverOptions options) {
  TAC_ASSIGN(Bundles bundles, Bundles::of(problem));
  for (Placement &seed : options.seeds)
    seed = bundles.pack(seed);
  TAC_ASSIGN(Solution solution, solve(bundles.packed, options));
  solution.placement = bundles.unpack(std::move(solution.placement));
  TAC_TRY(verify(problem, solution.placement));
  return solution;
}

} // namespace

Expected<Solution> solve(const Problem &problem, const SolverOptions &options) {
  TAC_TRY(check(problem));
  if (problem.ops.empty())
    return Solution();
  if (!problem.bonds.empty())
    return solveBundled(problem, options);
  Graph graph(problem);
  TAC_TRY(checkRoom(graph));

  Incumbent incumbent(graph);
  if (graph.hasOneOrder())
    incumbent.offerOrder(orderOf(hostOnly(problem)));
  if (!incumbent.isProved())
    searchOrders(graph, options, incumbent);
  if (!incumbent.exists())
    return limitsNotMet(graph, incumbent.isProved());
  Solution solution = incumbent.take();
  TAC_TRY(verify(problem, solution.placement));
  return solution;
}

} // namespace tac::solver
