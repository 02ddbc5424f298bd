// Reading a .tflite file into the tfl dialect.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/tflite/Source.h"

namespace tac::tflite {

/// One function for each subgraph, in order, with control flow in its flat
/// form. The IR points into `source` for its weights, so that must outlive it.
Expected<mlir::OwningOpRef<ModuleOp>> readModule(const Source &source,
                                                 MLIRContext &context);

} // namespace tac::tflite
