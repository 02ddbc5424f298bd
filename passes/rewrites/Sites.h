// Judging the places where a function was edited, by the plans before and
// after.
#pragma once

#include "tac/passes/planning/PriceFunction.h"
#include "tac/passes/rewrites/GraphEditor.h"

namespace tac {

/// Edits that build on one another, and are kept or dropped together.
struct Site {
  /// Of the ops in the original at which it was edited.
  SmallVector<unsigned> positions;
  /// One bit for each pattern that was used.
  uint32_t patterns = 0;
  /// Whether the new plan runs any of its ops on another device than the host.
  bool leavesHost = false;
  bool isCheaperOnHost = false;
  /// Whether it is no worse on any device, so that it needs no trial of its
  /// own.
  bool isSafe = true;
  /// Equal for sites that look alike, as in the repeated layers of a network.
  llvm::hash_code likeness = 0;
};

/// In the order of their first edits.
std::vector<Site> judgeSites(FuncOp original, const PlannedFunction &before,
                             const EditedCopy &copy,
                             const PlannedFunction &after);

} // namespace tac
