// Op orders that keep few tensors alive at a time.
#pragma once

#include "tac/solver/Spine.h"

namespace tac::solver {

/// Which of an op's inputs is worked out first.
enum class Branch {
  /// The one at the end of the longest chain of ops.
  Deepest,
  /// The one that leaves the spine earliest, but not one that never touches it.
  Earliest,
};

/// A dependency order that starts a branch only when it is needed, and runs an
/// op early if that frees as many tensors as it makes. It is a heuristic, and
/// takes near-linear time.
std::vector<unsigned> narrowOrder(const Graph &graph, const Spine &spine,
                                  Branch first);

} // namespace tac::solver
