// The figures of a device and its host, as a hardware config and as a table.
#pragma once

#include "tac/hardwares/probe/Measure.h"
#include "tac/support/Json.h"

namespace tac::probe {

struct Report {
  Device device;
  Figures deviceFigures;
  Figures hostFigures;
};

/// Measures `device`, then the host.
Expected<Report> probeDevice(const Device &device, Progress progress);

/// A config that needs no other, with the devices GPU and CPU.
Json configOf(const Report &report);

std::string summaryOf(const Report &report);

} // namespace tac::probe
