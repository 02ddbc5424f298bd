// Names the cases of an op for which a CPU's runtime has separate code.
#pragma once

#include "tac/cost_models/CountWork.h"

namespace tac {

/// For a tfl op, given what `countWork` took and made. Configs hold these
/// names, so a word that has been released keeps its meaning.
std::string variantOf(Operation *op, const OpFacts &facts, const OpWork &work);

} // namespace tac
