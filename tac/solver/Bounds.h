// The two ways to tell that a state of the search can be dropped at no loss.
#pragma once

#include "tac/solver/Relaxation.h"
#include "tac/solver/State.h"

namespace tac::solver {

/// Two lower bounds, from the relaxations with and without launches. The first
/// must give back the launches of stages that are open already, so it is not
/// always the higher.
struct Bounds {
  double with = 0;
  double without = 0;

  double best() const { return std::max(with, without); }
  void operator+=(Bounds other) {
    with += other.with;
    without += other.without;
  }
};

/// Bounds the cost of every placement that a state can lead to.
class Estimator {
public:
  Estimator(const Frontier &frontier, const Relaxation &withLaunches,
            const Relaxation &withoutLaunches)
      : frontier(frontier), withLaunches(withLaunches),
        withoutLaunches(withoutLaunches) {}

  /// Also sets `regrets`, by device, to what the bounds rise by if the next op
  /// goes there.
  Bounds estimate(const State &state,
                  llvm::MutableArrayRef<Bounds> regrets) const;

private:
  /// Sets `costs`, by device, for a waiting op and all that follows from it.
  /// Returns the least of each bound.
  Bounds priceWaitingOp(const State &state, unsigned position,
                        Bounds *costs) const;

  const Frontier &frontier;
  const Relaxation &withLaunches, &withoutLaunches;
};

/// Whether every way to finish `other` has one from `state` that ends no
/// dearer. May miss that it is so.
bool dominates(const Frontier &frontier, const State &state,
               const State &other);

} // namespace tac::solver
