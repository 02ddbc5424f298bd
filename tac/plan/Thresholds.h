// Checks of a finished plan, for continuous integration. They do not steer it.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

/// Reads "2.5ms", "800 us" or "1s" as microseconds if that is `unit`. Any other
/// unit takes a plain number.
Expected<double> parseCost(StringRef text, StringRef unit);

/// Fails if a run from any entry is predicted to cost more than `limit`.
Error checkCost(const Plan &plan, double limit);

/// Fails if any subgraph has more than `limit` partitions, the CPU's included.
Error checkPartitionCount(const Plan &plan, size_t limit);

} // namespace tac
