// Hardware and rewrites that are written in C++, from plugins or a converter.
#pragma once

#include "tac/hardwares/Hardware.h"
#include "tac/hardwares/Rewrite.h"
#include "tac/support/Json.h"

#include <functional>

namespace tac {

/// Makes a device. `host` is the profile's CPU, and `options` is that member
/// of the device's entry in the config, which may be absent.
using HardwareFactory = std::function<std::unique_ptr<Hardware>(
    std::shared_ptr<const Hardware> host, JsonValue options)>;

struct Registry {
  struct Device {
    std::string name;
    std::string description;
    HardwareFactory create;
  };

  /// One that has the name of a profile's device takes its place.
  std::vector<Device> devices;
  std::vector<Rewrite> rewrites;
};

} // namespace tac
