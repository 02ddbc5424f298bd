// The report: one HTML file that needs no network. Its sources are in report/.
#pragma once

#include "tac/plan/Blockers.h"

namespace tac {

/// `rankings` comes from `rankBlockers`.
void writeReport(const Plan &plan, ArrayRef<BlockerRanking> rankings,
                 StringRef modelName, raw_ostream &out);

} // namespace tac
