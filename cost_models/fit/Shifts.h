// Fits times that are sums of parts, each a multiple of what is typical.
#pragma once

#include "tac/cost_models/fit/Statistics.h"

namespace tac {

/// The error to expect of one op's time, as a logarithm. It weighs rows against
/// the prior.
constexpr double opNoise = 0.1;

struct TimedSum {
  /// Positions among the shifts, in rising order, with each one's typical time.
  std::vector<std::pair<size_t, double>> parts;
  double knownOverhead;
  double time;
  double weight;
};

/// For each part, the likeliest logarithm of its ratio to the typical time.
/// `prior` is the covariance of those, factorized. Errors count by their size
/// in ratio, not by its square, so that a few bad rows do little harm.
std::vector<double> fitShifts(ArrayRef<TimedSum> rows,
                              const SymmetricMatrix &prior);

} // namespace tac
