// Bringing what text may hold down to what a .tflite file can.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac::tflite {

/// Whether any op is neither a constant nor a builtin without regions.
bool needsLowering(ModuleOp module);

/// Inlines calls, flattens control flow, and turns the ops of other dialects
/// that have a builtin into it. Fails on the first that has none.
Error lowerToBuiltins(ModuleOp module, std::vector<std::string> &notes);

} // namespace tac::tflite
