// A local search over the sequence of devices, for graphs of many branches.
#pragma once

#include "tac/solver/Incumbent.h"
#include "tac/solver/Walk.h"

namespace tac::solver {

/// Adds, removes or replaces one of the incumbent's partitions at a time, and
/// lets a relaxation share all the ops out among the partitions anew. Unlike
/// the search, it does not mind how many tensors are alive at once, but it
/// proves nothing. `work` is in the search's units.
void resequence(const Walk &walk, Incumbent &incumbent, double work);

} // namespace tac::solver
