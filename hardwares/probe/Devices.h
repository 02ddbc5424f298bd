// Finding the devices of each API, and choosing one of them.
#pragma once

#include "tac/hardwares/probe/Backend.h"

namespace tac::probe {

struct FoundDevices {
  std::vector<Device> devices;
  /// For each API without a device: why, and what to install.
  std::vector<std::string> notes;
};

/// The devices of `api`, or of every API if it is empty. Fails if there are
/// none at all.
Expected<FoundDevices> findDevices(StringRef api);

/// The one device whose number is `wanted` or whose name contains it, in any
/// letter case. If `wanted` is empty, the first of the most preferred kind.
Expected<Device> chooseDevice(ArrayRef<Device> devices, StringRef wanted);

/// A table with a line for each.
std::string listDevices(ArrayRef<Device> devices);

} // namespace tac::probe
