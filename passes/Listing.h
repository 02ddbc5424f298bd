// The hardware that can be planned for, as text for a terminal.
#pragma once

#include "tac/passes/Options.h"

namespace tac {

/// Prints the shipped profiles and support rules, then the devices and rewrites
/// that `options` gives, its configs and plugins included.
Error listHardware(Options options, raw_ostream &out);

} // namespace tac
