// Fits the coefficients of the fitted formula's weighted sum.
#pragma once

#include "tac/cost_models/FittedFormula.h"

namespace tac {

/// A time that some ops took together: one op, or a whole model.
struct Observation {
  ArrayRef<OpWork> ops;
  double time;
  /// The part of the time that is known to be spent on something else.
  double knownOverhead = 0;
  /// Whether the time also includes a launch whose cost is to be found.
  bool hasUnknownLaunch = false;
  double weight = 1;
};

/// The costs that are likeliest given the prior and the observations, of which
/// there must be some. All costs come out above zero.
FittedFormula fitCosts(ArrayRef<Observation> observations, bool isHost);

} // namespace tac
