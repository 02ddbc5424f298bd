// Finding the cheapest placement.
#pragma once

#include "tac/solver/Problem.h"

namespace tac::solver {

struct SolverOptions {
  /// Placements to start from. The result is no dearer than any valid one.
  std::vector<Placement> seeds;
  /// Scales the work, counted in steps and not by the clock, that the search
  /// may do. At 0 it only finds a bound and the best cut points for a few
  /// orders. At infinity only a cap on memory stops it short of a proof.
  double effort = 1;
};

struct Solution {
  Placement placement;
  double cost = 0;
  /// Proved: no valid placement costs less.
  double lowerBound = 0;

  bool isOptimal() const { return lowerBound >= cost * (1 - 1e-9); }
};

/// The cheapest placement found over all op orders. The same problem always
/// gives the same result, which has passed `verify`. Fails if the problem does
/// not pass `check`, or if no placement within the devices' limits is found.
Expected<Solution> solve(const Problem &problem,
                         const SolverOptions &options = {});

} // namespace tac::solver
