// What was measured on one device, in microseconds.
#pragma once

#include "tac/cost_models/OpWork.h"

#include <string>
#include <vector>

namespace tac {

/// Samples of one family are left out together when a fit is judged.
struct OpSample {
  OpWork work;
  double time;
  std::string model;
  std::string family;
  /// It is there to teach the formula, and no model will have the same op.
  bool madeUp = false;
};

/// One run of a whole model as a single partition.
struct ModelSample {
  std::vector<OpWork> ops;
  uint64_t inputBytes = 0;
  uint64_t outputBytes = 0;
  double time = 0;
  std::string family;
};

struct TransferSample {
  double bytes;
  double time;
};

/// Every time is above zero.
struct Measurements {
  /// The host pays for no launch or transfer, and fuses no ops.
  bool isHost = true;
  std::vector<OpSample> ops;
  std::vector<ModelSample> models;
  std::vector<double> launches;
  std::vector<TransferSample> uploads;
  std::vector<TransferSample> downloads;
};

} // namespace tac
