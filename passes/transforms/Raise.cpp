#include "tac/passes/transforms/Raise.h"

namespace tac {
void raisePlannedPartitions(ModuleOp module) {}
} // namespace tac
