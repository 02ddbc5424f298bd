// The built-in rewrites of several ops.
#pragma once

#include "tac/passes/rewrites/GraphPatterns.h"

namespace tac {

/// In the order in which they are tried on an op. They have no `editGraph`,
/// because their patterns run together and each place is judged apart.
std::vector<Rewrite> graphRewrites();

/// Null unless the rewrite is one of those.
GraphPattern patternOf(const Rewrite &rewrite);

} // namespace tac
