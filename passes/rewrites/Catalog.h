// The rewrites that are built in.
#pragma once

#include "tac/hardwares/Rewrite.h"

namespace tac {

std::vector<Rewrite> builtinRewrites();

} // namespace tac
