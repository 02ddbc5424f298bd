#include "tac/passes/rewrites/Legalizer.h"

namespace tac {

std::optional<RewrittenOp> priceRewritten(Operation *, unsigned, OpPricer &) {
  return std::nullopt;
}

Expected<SmallVector<Operation *>> applyRewritten(Operation *op, unsigned,
                                                  OpPricer &) {
  return SmallVector<Operation *>{op};
}

} // namespace tac
