// A lower bound on the cost, from a simpler problem that has no op order.
#pragma once

#include "tac/solver/Walk.h"

namespace tac::solver {

/// Gives each op a device, and charges its own prices and those of its links.
/// No placement costs less than the best such choice. That is bounded in turn
/// by sequential message passing, of the kind in Kolmogorov's TRW-S; the bound
/// is exact if the links form a tree, and holds after any number of rounds.
class Relaxation {
public:
  /// Whether a change of device along the spine also pays a launch.
  enum class Launches { Ignored, OnSpine };

  Relaxation(const Walk &walk, Launches launches);

  /// Passes messages forth and back, which never lowers the bound.
  void refine();

  double bound() const { return rests.front(); }
  /// By op: devices that are cheap in the simpler problem.
  std::vector<unsigned> suggestDevices() const;

  /// The steps from `step` on cost at least `rest(step)`, plus the `outlook`
  /// and the price of each link that reaches them from an earlier step.
  double rest(unsigned step) const { return rests[step]; }
  /// By the device of the link's `to`.
  const double *outlook(size_t link) const {
    return &outlooks[link * numDevices];
  }

private:
  using Belief = std::array<double, maxDevices>;

  /// By device: the step's own prices and what its later neighbours expect.
  void lookAhead(unsigned step, Belief &belief) const;
  /// Also what its earlier neighbours expect, less the least, which is
  /// returned.
  double believe(unsigned step, Belief &belief) const;
  /// By device: what a link charges its `to` for a change of device.
  void entryPrices(unsigned link, Belief &prices) const;
  void passForth();
  void passBack();

  const Walk &walk;
  unsigned numDevices;
  /// By device; zero if launches are ignored.
  Belief launches = {};
  /// By link: how much a change of device can cost, and so how much of an op's
  /// preference it is worth sending along it.
  std::vector<double> strengths;
  /// By link, then by the device of its `to`, or for `backward` of its `from`.
  std::vector<double> forward, backward, outlooks;
  std::vector<double> rests;
};

} // namespace tac::solver
