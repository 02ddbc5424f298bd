// A plan in a few lines, for a terminal.
#pragma once

#include "tac/plan/Plan.h"

namespace tac {

void printSummary(const Plan &plan, raw_ostream &out);

/// "1.25 ms" for the unit "us"; otherwise the number and the unit.
std::string formatCost(double cost, StringRef unit);

} // namespace tac
