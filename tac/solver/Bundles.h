// Turns a problem with bonds into one without, and its placements back.
#pragma once

#include "tac/solver/Problem.h"

namespace tac::solver {

/// Bonded ops become one op, together with all that must run between them.
class Bundles {
public:
  /// `problem` must have passed `check`. Fails if no device takes a bundle.
  static Expected<Bundles> of(const Problem &problem);

  /// Invalid if the placement breaks a bond.
  Placement pack(const Placement &placement) const;
  Placement unpack(Placement placement) const;

  /// Its tensors and devices are the original's, and so are its plans' costs.
  Problem packed;

private:
  void addOp(const Problem &problem, unsigned bundle);

  /// Each bundle's ops, in their order.
  std::vector<std::vector<unsigned>> members;
  std::vector<unsigned> bundleOf;
};

} // namespace tac::solver
