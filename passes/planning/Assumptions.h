// Saying what the prices take for granted.
#pragma once

#include "tac/passes/Constraints.h"
#include "tac/passes/planning/LoopTrips.h"

namespace tac {

/// Sentences on the shapes, trip counts and start-up cost that are assumed for
/// these functions, of which `entries` are those that a run starts at.
std::vector<std::string> describeAssumptions(ArrayRef<FuncOp> functions,
                                             ArrayRef<FuncOp> entries,
                                             const LoopTrips &trips,
                                             const Constraints &constraints);

} // namespace tac
