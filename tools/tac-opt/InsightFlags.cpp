#include "InsightFlags.h"

#include "tac/plan/Explanation.h"
#include "tac/plan/NodeData.h"
#include "tac/plan/Report.h"
#include "tac/plan/Thresholds.h"

#include "llvm/Support/Path.h"

namespace tac {

bool InsightFlags::askForPlan() const {
  return !explain.empty() || blockers || !report.empty() || !nodeData.empty() ||
         failAboveTime.getNumOccurrences() ||
         failAbovePartitions.getNumOccurrences();
}

Error InsightFlags::answer(const Plan &plan, StringRef modelName,
                           OutputFiles &files, raw_ostream &out) const {
  std::vector<BlockerRanking> rankings;
  if (blockers || !report.empty())
    rankings = rankBlockers(plan);
  if (blockers)
    printBlockers(plan, rankings, out);
  for (const std::string &op : explain)
    TAC_TRY(inContext("--explain=" + op, printExplanations(plan, op, out)));
  if (!report.empty())
    TAC_TRY(files.add(report, [&](raw_ostream &file) {
      writeReport(plan, rankings, llvm::sys::path::filename(modelName), file);
      return Error::success();
    }));
  if (nodeData.empty())
    return Error::success();
  return files.add(nodeData, [&](raw_ostream &file) {
    writeNodeData(plan, file);
    return Error::success();
  });
}

Error InsightFlags::checkLimits(const Plan &plan) const {
  if (failAboveTime.getNumOccurrences()) {
    std::string flag = "--" + failAboveTime.ArgStr.str();
    TAC_ASSIGN(double limit,
               inContext(flag, parseCost(failAboveTime, plan.unit)));
    TAC_TRY(inContext(flag, checkCost(plan, limit)));
  }
  if (!failAbovePartitions.getNumOccurrences())
    return Error::success();
  return inContext("--" + failAbovePartitions.ArgStr,
                   checkPartitionCount(plan, failAbovePartitions));
}

} // namespace tac
