// A device that a JSON config describes.
#pragma once

#include "tac/hardwares/Hardware.h"
#include "tac/support/Json.h"

namespace tac {

/// `json` is the device's entry in a merged config, and `host` the CPU, or null
/// if this is it. Faults go to the JsonReader.
std::unique_ptr<Hardware>
readConfiguredHardware(JsonValue json, std::shared_ptr<const Hardware> host);

} // namespace tac
