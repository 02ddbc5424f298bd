// TensorFlow TAC's .rtmeta side file (docs/migrating.md).
#pragma once

#include "tac/passes/Target.h"

namespace tac {

/// The side file for `model`, the bytes of a .tflite file that holds a plan:
/// each op's device, and its cost on every device of `target`.
Expected<std::string> makeRuntimeMetadata(StringRef model,
                                          const Target &target);

} // namespace tac
