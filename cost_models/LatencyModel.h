// How long a device takes over one op.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/support/Json.h"

#include <memory>

namespace tac {

/// Immutable, and so safe to share among threads.
class LatencyModel {
public:
  virtual ~LatencyModel() = default;

  /// A finite time that is not negative, in the config's unit. It leaves out
  /// what a partition pays once: launch and transfers.
  virtual double predict(const OpWork &work) const = 0;
};

/// Builds the model that a config's "latency" object describes (docs/costs.md).
/// Faults go to the JsonReader. The result is never null, and keeps no
/// reference to the document.
std::unique_ptr<LatencyModel> readLatencyModel(JsonValue json);

} // namespace tac
