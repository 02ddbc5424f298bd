#include "tac/passes/rewrites/GraphRewriter.h"

namespace tac {

Error applyGraphRewrites(FuncOp, const PlanningContext &, PlannedFunction &) {
  return Error::success();
}

} // namespace tac
