#include "tac/passes/Partitioner.h"

#include "tac/dialect/Dialect.h"
#include "tac/passes/planning/PlanModule.h"

namespace tac {

Expected<Partitioner> Partitioner::create(Options options) {
  TAC_ASSIGN(auto target, Target::create(std::move(options)));
  return Partitioner(std::move(target));
}

Expected<Plan> Partitioner::partition(ModuleOp module) const {
  module.getContext()->getOrLoadDialect<tfl::TflDialect>();
  return planModule(module, *loaded);
}

} // namespace tac
