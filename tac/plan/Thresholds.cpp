#include "tac/plan/Thresholds.h"

#include "tac/plan/Summary.h"
#include "tac/support/Text.h"

namespace tac {

Expected<double> parseCost(StringRef text, StringRef unit) {
  bool isTime = unit == "us";
  StringRef number = text.trim();
  double scale = !isTime                                 ? 1
                 : number.consume_back_insensitive("us") ? 1
                 : number.consume_back_insensitive("ms") ? 1e3
                 : number.consume_back_insensitive("s")  ? 1e6
                                                         : 0;
  double value = 0;
  if (scale == 0 || number.trim().getAsDouble(value) || !std::isfinite(value) ||
      value < 0)
    return makeError("expected {0}, not '{1}'",
                     isTime ? "a time such as 800us, 2.5ms or 1s"
                            : "a number, in the profile's unit",
                     text);
  return value * scale;
}

Error checkCost(const Plan &plan, double limit) {
  for (const SubgraphPlan &subgraph : plan.subgraphs)
    if (double cost = subgraph.solution.cost; subgraph.isEntry && cost > limit)
      return makeError("{0} is predicted to take {1}, which is {2} over the "
                       "limit of {3}",
                       subgraph.name, formatCost(cost, plan.unit),
                       formatCost(cost - limit, plan.unit),
                       formatCost(limit, plan.unit));
  return Error::success();
}

Error checkPartitionCount(const Plan &plan, size_t limit) {
  for (const SubgraphPlan &subgraph : plan.subgraphs)
    if (size_t count = subgraph.solution.placement.size(); count > limit)
      return makeError("{0} has {1}, which is over the limit of {2}",
                       subgraph.name, counted(count, "partition"), limit);
  return Error::success();
}

} // namespace tac
