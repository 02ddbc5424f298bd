// Why one op runs where it does, and what any other device would cost.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

struct OpPosition {
  /// Positions in the plan's subgraphs, and in that subgraph's ops.
  unsigned subgraph = 0;
  unsigned op = 0;
};

/// Takes an index in the input ("7", or "2:7" in subgraph 2), the name of a
/// result, an op type ("CONV_2D") or "name:REGEX". Fails if no op matches.
Expected<std::vector<OpPosition>> findOps(const Plan &plan, StringRef selector);

/// How an op stands with one device.
struct Standing {
  enum Kind : uint8_t {
    Chosen,
    Unsupported,
    /// By a pin or another rule of the user's.
    Excluded,
    /// It would pay, or be possible, only without the user's limits.
    OverLimit,
    Dearer
  };
  Kind kind = Chosen;
  /// The op's own predicted cost there, even if it may not run there.
  double price = 0;
  /// The cheapest plan found with the op there, any refusal of it set aside.
  /// Absent if the op is there already, or no such plan is within the limits.
  std::optional<solver::Solution> forced;
  /// For `OverLimit`: what that plan would cost without the limits.
  double costWithoutLimits = 0;
  /// The parts of the cost of `forced`.
  solver::PartitionCost forcedParts;
};

/// One standing for each device. It solves again for each.
std::vector<Standing> explainOp(const SubgraphPlan &subgraph, unsigned op);

/// Explains the first few ops that `selector` finds, and counts the rest.
Error printExplanations(const Plan &plan, StringRef selector, raw_ostream &out);

} // namespace tac
