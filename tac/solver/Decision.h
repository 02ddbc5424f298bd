// The search's record of where it put each op.
#pragma once

#include "tac/solver/Walk.h"

namespace tac::solver {

/// One op's place in a placement. Stages go by their openers.
struct Decision {
  unsigned device = 0;
  /// `none` on a free device.
  unsigned stage = none;
  /// For a stage that the op opens: the one that runs next, or `none`.
  unsigned nextStage = none;
};

/// The placement that the decisions, one for each step, amount to.
Placement replay(const Walk &walk, ArrayRef<Decision> decisions);

} // namespace tac::solver
