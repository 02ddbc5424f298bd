// The plan file: the problem and the answer as JSON (docs/formats.md).
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

void writePlanFile(const Plan &plan, raw_ostream &out);

} // namespace tac
