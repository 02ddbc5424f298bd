// Judges a fit on measurements that it has not seen.
#pragma once

#include "tac/cost_models/fit/Measurements.h"

#include <array>
#include <optional>

namespace tac {

/// Of the errors |predicted / measured - 1|.
struct ErrorSummary {
  size_t count = 0;
  double median = 0;
  /// The share that are at most 10%.
  double within10 = 0;
};

struct LeftOutErrors {
  /// What was left out, in words.
  std::string method;
  ErrorSummary ops;
  /// Of the sum of each model's timed ops.
  ErrorSummary opSums;
  /// Of whole runs, with launch and transfers, by the type of their largest op.
  std::array<ErrorSummary, numericTypeCount> runs = {};
};

/// Leaves out each family in turn, fits the rest, and predicts it. With fewer
/// than three families, leaves out a fifth of the distinct ops at a time.
/// Nothing if there is too little for either.
std::optional<LeftOutErrors> leftOutErrors(const Measurements &measurements);

} // namespace tac
