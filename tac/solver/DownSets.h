// An exhaustive method for very small graphs.
#pragma once

#include "tac/solver/Incumbent.h"

namespace tac::solver {

constexpr unsigned maxOpsForDownSets = 14;

/// Dynamic programming over the sets of ops that can run before all others. The
/// search tells apart every order of its open partitions, of which tight limits
/// can make a great many; this does not. It leaves the incumbent proved, unless
/// `work`, in the search's units, runs out.
void tryAllDownSets(const Graph &graph, Incumbent &incumbent, double work);

} // namespace tac::solver
