// Fits one device's prices to its measurements.
#pragma once

#include "tac/cost_models/FittedFormula.h"
#include "tac/cost_models/fit/FitCorrection.h"
#include "tac/cost_models/fit/Measurements.h"

namespace tac {

struct TransferFit {
  double fixed = 0;
  double perByte = 0;
};

struct DeviceFit {
  FittedFormula formula;
  bool fuses = false;
  /// Measured, or else what whole models take beyond their ops. Absent, as are
  /// the transfers, if the measurements do not tell.
  std::optional<double> launch;
  std::optional<TransferFit> upload;
  std::optional<TransferFit> download;

  double transferTime(const ModelSample &model) const;
  /// The whole run, with launch and transfers.
  double predict(const ModelSample &model) const;
};

/// Each op once, with the median of its times.
std::vector<DistinctOp> distinctOps(ArrayRef<OpSample> samples);

/// There must be an op or a model among the measurements.
DeviceFit fitDevice(const Measurements &measurements);

} // namespace tac
