// Rewrites of one op, offered to the solver as one more priced option.
#pragma once

#include "tac/passes/planning/OpPricer.h"

namespace tac {

struct RewrittenOp {
  /// The rewrite or, joined by "+", those that it takes.
  std::string names;
  /// Of all the ops that take its place.
  double cost = 0;
};

/// How the op, which the device refuses, could run there; nothing if it cannot.
/// The IR is as it was afterwards.
std::optional<RewrittenOp> priceRewritten(Operation *op, unsigned device,
                                          OpPricer &pricer);

/// Replaces the op as `priceRewritten` found. Returns the ops that took its
/// place, in order and without constants.
Expected<SmallVector<Operation *>>
applyRewritten(Operation *op, unsigned device, OpPricer &pricer);

} // namespace tac
