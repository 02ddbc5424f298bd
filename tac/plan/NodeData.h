// A plan as node data for Model Explorer, which colours the input model by it.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

/// Nodes are keyed by their index in the input. One that a rewrite replaced is
/// keyed by the name of its result, if the new op kept that.
void writeNodeData(const Plan &plan, raw_ostream &out);

} // namespace tac
