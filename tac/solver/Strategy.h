// Which methods the solver tries, in what order, and for how long.
#pragma once

#include "tac/solver/Incumbent.h"

namespace tac::solver {

/// Improves the incumbent and its bound with ever dearer methods, until the two
/// meet or the effort is spent.
void searchOrders(const Graph &graph, const SolverOptions &options,
                  Incumbent &incumbent);

} // namespace tac::solver
