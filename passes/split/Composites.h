// Marking partitions in one file, for LiteRT's NPU compiler plugins.
#pragma once

#include "tac/passes/Model.h"
#include "tac/plan/Plan.h"

namespace tac {

/// Wraps each partition on the device `npu` in an `odml.npu_call` composite,
/// and each on the CPU in an `odml.cpu_call`. Those on other devices stay as
/// they are. `plan` must have been applied to `model`, with
/// `Options::calleesOnHost`, because these composites may not nest. Returns a
/// note for each partition that is left unmarked, because LiteRT could not run
/// it as a composite.
Expected<std::vector<std::string>>
markWithComposites(Model &model, const Plan &plan, StringRef npu);

} // namespace tac
