#include "tac/plan/WhatIf.h"

#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace tac {

std::optional<solver::Solution> solveAgain(const SubgraphPlan &subgraph,
                                           const solver::Problem &changed,
                                           double effort) {
  return llvm::expectedToOptional(solver::solve(
      changed, {.seeds = {subgraph.solution.placement}, .effort = effort}));
}

std::vector<unsigned> partitionsOfOps(const solver::Placement &placement) {
  std::vector<unsigned> positions;
  for (auto [position, partition] : llvm::enumerate(placement))
    for (unsigned op : partition.ops) {
      if (op >= positions.size())
        positions.resize(op + 1);
      positions[op] = position;
    }
  return positions;
}

bool hasLimits(const solver::Device &device) {
  return device.maxPartitions || device.maxWeightBytes;
}

void removeLimits(solver::Device &device) {
  device.maxPartitions.reset();
  device.maxWeightBytes.reset();
}

std::string describeLimits(const solver::Device &device) {
  SmallVector<std::string, 2> limits;
  if (device.maxPartitions)
    limits.push_back(counted(*device.maxPartitions, "partition"));
  if (device.maxWeightBytes)
    limits.push_back(counted(*device.maxWeightBytes, "byte") +
                     " of weights in a partition");
  return "at most " + llvm::join(limits, " and ");
}

std::string describeIndex(const PlannedOp &op) {
  return op.index ? "op " + std::to_string(*op.index)
                  : "an op made by a rewrite";
}

} // namespace tac
