// Making IR that was read from a .tflite file fit to be saved as text.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/tflite/Source.h"

namespace tac::tflite {

/// Copies into the IR what it so far only points to: weights, op versions,
/// metadata and appended files. What text cannot carry is told in `notes`; an
/// op that would then compute something else is marked as opaque, so that the
/// text cannot be written as a damaged model.
Error makeSelfContained(ModuleOp module, const Source &source,
                        std::vector<std::string> &notes);

} // namespace tac::tflite
