// Reading and printing MLIR.
#pragma once

#include "tac/dialect/Mlir.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace tac {

/// Parses and verifies text or bytecode. An error gives file, line and column.
Expected<mlir::OwningOpRef<ModuleOp>> parseMlir(llvm::MemoryBufferRef buffer,
                                                MLIRContext &context);

/// Locations are printed if they hold the names of tensors.
void printMlir(ModuleOp module, raw_ostream &out);

} // namespace tac
