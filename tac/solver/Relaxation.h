// Simpler problems that bound the cost from below and suggest placements.
#pragma once

#include "tac/solver/Walk.h"

namespace tac::solver {

/// Gives each op a label, which stands for a device. It charges the op's own
/// prices, and those of the links whose ends have different labels. The best
/// such choice is bounded by sequential message passing, of the kind in
/// Kolmogorov's TRW-S. The bound is exact if the links form a tree, and holds
/// after any number of rounds.
class Relaxation {
public:
  static constexpr unsigned maxLabels = 512;

  /// The labels are the devices, so there is no order, and the bound holds for
  /// every placement. Launches are ignored.
  explicit Relaxation(const Walk &walk);
  /// Likewise, but each change of device along the spine pays a launch. A
  /// device that limits its partitions may add a surcharge to that, which the
  /// bound gives back for as many as it allows.
  Relaxation(const Walk &walk, const Prices &surcharges);
  /// The labels are partitions that run one after another on these devices, and
  /// are launched for nothing. The bound is infinite if they cannot hold the
  /// ops, and then nothing else may be asked.
  Relaxation(const Walk &walk, ArrayRef<unsigned> sequence);

  /// Passes messages forth and back, which never lowers the bound.
  void refine();

  double bound() const { return rests.front() - refund({}); }
  /// With the surcharge.
  double launch(unsigned device) const { return launches[device]; }
  /// The surcharges on the partitions that are left after `numLaunched`, which
  /// is by device, or empty for none.
  double refund(ArrayRef<unsigned> numLaunched) const;
  /// By op: labels that are cheap in the simpler problem.
  std::vector<unsigned> suggestLabels() const;

  /// The steps from `step` on cost at least `rest(step)`, plus the `outlook`
  /// and the price of each link that reaches them from an earlier step.
  double rest(unsigned step) const { return rests[step]; }
  /// By the label of the link's `to`.
  const double *outlook(size_t link) const {
    return &outlooks[link * numLabels];
  }

private:
  using ByLabel = std::array<double, maxLabels>;
  /// What a change of label pays along a link, by the label at either end.
  struct Tolls {
    ByLabel leave, enter;
    /// Whether the label may only rise.
    bool isOneWay;
  };

  void start();
  void findTolls(unsigned link, Tolls &tolls) const;
  /// The step's own prices and what its later neighbours expect.
  void lookAhead(unsigned step, ByLabel &belief) const;
  /// Also what its earlier neighbours expect, less the least, which it returns.
  double believe(unsigned step, ByLabel &belief) const;
  void passForth();
  void passBack();

  const Walk &walk;
  /// By label.
  SmallVector<unsigned> devices;
  SmallVector<double> launches;
  Prices surcharges;
  unsigned numLabels = 0;
  bool isOrdered = false;
  /// By link: how much a change of label can cost, and so how much of an op's
  /// preference it is worth sending along it.
  std::vector<double> strengths;
  /// By link, then by the label of its `to`, or for `backward` of its `from`.
  std::vector<double> forward, backward, outlooks;
  std::vector<double> rests;
};

} // namespace tac::solver
