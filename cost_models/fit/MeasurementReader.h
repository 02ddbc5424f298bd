// Gathers measurements from the files that tac-fit takes (docs/costs.md).
#pragma once

#include "tac/cost_models/fit/Fit.h"
#include "tac/cost_models/fit/Measurements.h"

#include <map>

namespace tac {

struct MeasurementSet {
  /// By name in upper case. Each has an op or a model.
  std::map<std::string, Measurements> devices;
  /// Rows that could not be used, and doubts, each with its file and line.
  std::vector<std::string> warnings;
};

/// A malformed row is an error. One that matches no op is a warning.
Expected<MeasurementSet> readMeasurements(ArrayRef<std::string> paths,
                                          const FitOptions &options);

} // namespace tac
