// Clustering tagged ops, and raising each cluster into a function.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

/// On an op, and then on its function: ops that differ in it are kept apart.
constexpr StringLiteral fingerprintAttr = "tac.custom_options_fingerprint";

struct RaiseOptions {
  bool skipCpuOps = false;
  bool ignoreInferenceType = false;
};

/// Raises the ops that have `tac.device`, grouped by device and inference type,
/// into private functions func_N_DEVICE_TYPE. Constants become arguments.
void raiseTargetSubgraphs(ModuleOp module, const RaiseOptions &options = {});

/// One such function for each partition of a module that has been planned,
/// with its cost and with its constants inside. Other modules stay as they are.
void raisePlannedPartitions(ModuleOp module);

/// "func_3_GPU_FLOAT".
std::string raisedName(StringRef interface, StringRef device, StringRef type);

} // namespace tac
