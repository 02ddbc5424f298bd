#include "tac/passes/rewrites/Catalog.h"

namespace tac {

std::vector<Rewrite> builtinRewrites() { return {}; }

} // namespace tac
