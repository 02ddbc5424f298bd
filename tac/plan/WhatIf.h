// Solving a subgraph's problem again with something changed.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

/// The cheapest placement found for `changed`, a variant of the subgraph's
/// problem; nothing if none is found within its limits. It is no dearer than
/// the plan, if that is still valid.
std::optional<solver::Solution> solveAgain(const SubgraphPlan &subgraph,
                                           const solver::Problem &changed,
                                           double effort);

/// For each op, the position of its partition.
std::vector<unsigned> partitionsOfOps(const solver::Placement &placement);

/// Whether the user has limited the device's partitions or weights.
bool hasLimits(const solver::Device &device);
void removeLimits(solver::Device &device);
/// "at most 1 partition and 4096 bytes of weights in each".
std::string describeLimits(const solver::Device &device);

/// "op 7", or "an op made by a rewrite".
std::string describeIndex(const PlannedOp &op);

} // namespace tac
