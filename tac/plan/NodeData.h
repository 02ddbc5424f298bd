// A plan as node data for Model Explorer, which colours the input model by it.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

/// Nodes are keyed by their index in the input, so the ops that a rewrite of
/// several ops made or replaced have no entry.
void writeNodeData(const Plan &plan, raw_ostream &out);

} // namespace tac
