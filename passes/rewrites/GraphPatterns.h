// The patterns behind the built-in rewrites of several ops.
#pragma once

#include "tac/hardwares/Rewrite.h"
#include "tac/passes/planning/OpPricer.h"

namespace tac {

/// What a pattern may ask about the function that it looks at.
struct GraphScope {
  const PlanningContext &context;
  const Shapes &shapes;
  /// Where the functions that it calls are; may be null.
  ModuleOp module;

  /// False for an op that must be neither changed nor removed.
  bool mayTouch(Operation *op) const;
  /// The same, and its tensors are ranked and their static sizes hold.
  bool mayReshape(Operation *op) const;
};

/// Emits ops that compute the results of `op`, the last op of what it matches,
/// and changes nothing else. The caller erases whatever is then unused.
using GraphPattern = Replacement (*)(Operation *op, const GraphScope &scope,
                                     Emitter &emit);

Replacement inlineComposite(Operation *op, const GraphScope &scope,
                            Emitter &emit);
Replacement foldConstants(Operation *op, const GraphScope &scope,
                          Emitter &emit);
Replacement joinDilatedConv(Operation *op, const GraphScope &scope,
                            Emitter &emit);
Replacement mergeLayout(Operation *op, const GraphScope &scope, Emitter &emit);
Replacement lowerRank(Operation *op, const GraphScope &scope, Emitter &emit);

/// Whether the two have the same element type and quantisation.
bool haveSameElements(Value one, Value other);

} // namespace tac
