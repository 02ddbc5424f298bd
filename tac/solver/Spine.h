// The chain of dependent ops that care most about their devices.
#pragma once

#include "tac/solver/Graph.h"

namespace tac::solver {

/// Whatever the order, each change of device along a chain is a launch of its
/// own. The chain also tells, cheaply, of most dependencies between far ops.
struct Spine {
  explicit Spine(const Graph &graph);

  /// Whether `later` depends on `earlier` by way of the spine.
  bool joins(unsigned earlier, unsigned later) const {
    return ahead[earlier] <= behind[later];
  }

  std::vector<unsigned> ops;
  /// By op, counting the spine's ops from 1: the last that it is or depends on,
  /// or 0; and the first that is it or depends on it, or `none`.
  std::vector<unsigned> behind, ahead;
};

} // namespace tac::solver
