// The one procedure that measures every back end.
#pragma once

#include "tac/hardwares/probe/Backend.h"

#include <optional>

namespace tac::probe {

struct TransferFigures {
  /// Microseconds for a transfer of one work group's items, with the wait.
  double smallest = 0;
  double gigabytesPerSecond = 0;
};

/// Times are in microseconds. A multiply-add is two operations.
struct Figures {
  double floatGigaOps = 0;
  std::optional<double> halfGigaOps;
  /// Bytes read plus bytes written.
  double gigabytesPerSecond = 0;
  /// One more tiny kernel in a queue that is busy.
  double dispatch = 0;
  /// Submitting one tiny kernel and waiting for it.
  double roundTrip = 0;
  TransferFigures upload, download;
};

/// Is told what starts next.
using Progress = function_ref<void(StringRef stage)>;
/// Microseconds since some fixed moment.
using Clock = function_ref<double()>;

double steadyMicroseconds();

/// Fails if the device does, or if any result is wrong.
Expected<Figures> measure(const Device &device, Progress progress,
                          Clock clock = steadyMicroseconds);

} // namespace tac::probe
