// What keeps a plan from being cheaper, ranked by solving again without it.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

/// One thing that could be removed: a device's refusal of the ops of one type
/// by one rule, one of the user's rules, or the user's limits on a device.
struct Obstacle {
  /// For a pin, which refuses an op on several devices, the first of them.
  unsigned device = 0;
  bool byUser = false;
  /// Why the first of the ops is refused, or what the limits are.
  std::string reason;
  /// Positions in the subgraph's ops; none for limits.
  std::vector<unsigned> ops;
};

struct Blocker {
  /// Several only if they save clearly more together than each does alone.
  std::vector<Obstacle> obstacles;
  /// By how much the predicted cost of one run of the subgraph would fall. A
  /// refused op is priced as if the device ran it like those that it takes.
  double saving = 0;
  /// How many partitions that plan has.
  size_t partitions = 0;
};

struct BlockerRanking {
  /// By saving, largest first. Those that would save nothing are left out.
  std::vector<Blocker> blockers;
  /// Obstacles that the bound on work left no room to try alone.
  size_t untried = 0;
};

/// One ranking for each of the plan's subgraphs.
std::vector<BlockerRanking> rankBlockers(const Plan &plan);

void printBlockers(const Plan &plan, ArrayRef<BlockerRanking> rankings,
                   raw_ostream &out);

} // namespace tac
