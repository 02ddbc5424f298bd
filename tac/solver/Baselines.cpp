#include "tac/solver/Baselines.h"

#include "tac/solver/Clustering.h"

namespace tac::solver {
namespace {

bool isNative(const Op &op, unsigned device) {
  return op.cost[device] != unsupported && !(op.needsRewrite >> device & 1);
}

unsigned firstDevice(const Op &op) {
  for (unsigned device = 0; device < op.cost.size(); ++device)
    if (isNative(op, device))
      return device;
  return llvm::find_if(op.cost,
                       [](double cost) { return cost != unsupported; }) -
         op.cost.begin();
}

/// Gives the ops of those offers that the rule keeps to their devices.
void delegate(const Problem &problem, Placement offers, DelegateRule rule,
              std::vector<unsigned> &deviceOf) {
  llvm::erase_if(offers, [&](const Partition &offer) {
    return offer.device == problem.host || offer.ops.size() < rule.minOps;
  });
  llvm::sort(offers, [](const Partition &a, const Partition &b) {
    return std::pair(b.ops.size(), a.ops[0]) <
           std::pair(a.ops.size(), b.ops[0]);
  });
  if (rule.maxPartitions && offers.size() > rule.maxPartitions)
    offers.resize(rule.maxPartitions);
  for (const Partition &offer : offers)
    for (unsigned op : offer.ops)
      deviceOf[op] = offer.device;
}

} // namespace

Placement hostOnly(const Problem &problem) {
  return cluster(problem, std::vector(problem.ops.size(), problem.host));
}

Placement firstFit(const Problem &problem) {
  return cluster(problem,
                 llvm::to_vector(llvm::map_range(problem.ops, firstDevice)));
}

Placement largestFirstFit(const Problem &problem) {
  std::vector deviceOf(problem.ops.size(), problem.host);
  delegate(problem, firstFit(problem), {.maxPartitions = 1}, deviceOf);
  return cluster(problem, deviceOf);
}

Placement defaultDelegation(const Problem &problem,
                            ArrayRef<DelegateRule> rules) {
  std::vector deviceOf(problem.ops.size(), problem.host);
  for (auto [device, rule] : llvm::enumerate(rules)) {
    if (device == problem.host)
      continue;
    std::vector wanted(problem.ops.size(), problem.host);
    for (auto [index, op] : llvm::enumerate(problem.ops))
      if (deviceOf[index] == problem.host && isNative(op, device))
        wanted[index] = device;
    delegate(problem, cluster(problem, wanted), rule, deviceOf);
  }
  return cluster(problem, deviceOf);
}

} // namespace tac::solver
