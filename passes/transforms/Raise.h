// Clustering tagged ops, and raising each cluster into a function.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

struct RaiseOptions {
  bool skipCpuOps = false;
  bool ignoreInferenceType = false;
};

/// Raises ops that have `tac.device` into private functions func_N_DEVICE_TYPE.
/// Ops that a plan has tagged are grouped by their partition; others by device
/// and inference type. Constants stay where they are, and become arguments.
void raiseTargetSubgraphs(ModuleOp module, const RaiseOptions &options = {});

/// One function for each partition of a module that has been planned, with its
/// constants inside. Does nothing to any other module.
void raisePlannedPartitions(ModuleOp module);

} // namespace tac
