#include "tac/plan/Explanation.h"

#include "tac/plan/Summary.h"
#include "tac/plan/WhatIf.h"
#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

namespace tac {
namespace {

constexpr size_t maxOpsExplained = 5;

using OpTest = function_ref<bool(const SubgraphPlan &, unsigned op)>;

std::vector<OpPosition> select(const Plan &plan, OpTest matches) {
  std::vector<OpPosition> found;
  for (unsigned i = 0; i < plan.subgraphs.size(); ++i)
    for (unsigned op = 0; op < plan.subgraphs[i].ops.size(); ++op)
      if (matches(plan.subgraphs[i], op))
        found.push_back({i, op});
  return found;
}

std::vector<OpPosition> selectByResult(const Plan &plan,
                                       function_ref<bool(StringRef)> matches) {
  return select(plan, [&](const SubgraphPlan &subgraph, unsigned op) {
    return llvm::any_of(subgraph.problem.ops[op].outputs, [&](unsigned tensor) {
      return matches(subgraph.tensors[tensor].name);
    });
  });
}

Expected<std::vector<OpPosition>>
findByIndex(const Plan &plan, unsigned subgraph, unsigned index) {
  if (subgraph >= plan.subgraphs.size())
    return makeError("the model has {0}",
                     counted(plan.subgraphs.size(), "subgraph"));
  std::vector<OpPosition> found =
      select(plan, [&](const SubgraphPlan &candidate, unsigned op) {
        return candidate.index == subgraph && candidate.ops[op].index == index;
      });
  if (found.empty())
    return makeError("the plan has no op {0}: it is past the last op, only "
                     "unpacks weights, or was replaced by a rewrite; "
                     "--no-rewrites keeps every op",
                     index);
  return found;
}

Expected<std::vector<OpPosition>> findByPattern(const Plan &plan,
                                                StringRef pattern) {
  llvm::Regex regex(pattern);
  if (std::string fault; !regex.isValid(fault))
    return makeError("not a regular expression: {0}", fault);
  std::vector<OpPosition> found =
      selectByResult(plan, [&](StringRef name) { return regex.match(name); });
  if (found.empty())
    return makeError("no op has a result whose name matches");
  return found;
}

Expected<std::vector<OpPosition>> findByName(const Plan &plan, StringRef word) {
  std::vector<OpPosition> found =
      selectByResult(plan, [&](StringRef name) { return name == word; });
  if (found.empty())
    found = select(plan, [&](const SubgraphPlan &subgraph, unsigned op) {
      return word.trim().equals_insensitive(subgraph.ops[op].type) ||
             word.trim().equals_insensitive(subgraph.ops[op].name);
    });
  if (!found.empty())
    return found;
  SmallVector<StringRef> known;
  for (const SubgraphPlan &subgraph : plan.subgraphs)
    for (const PlannedOp &op : subgraph.ops)
      known.append({op.type, op.label});
  return makeError("no op has that type, or a result of that name{0}",
                   suggestion(word, known));
}

solver::PartitionCost partsOf(const solver::Problem &problem,
                              const solver::Placement &placement) {
  solver::PartitionCost sum;
  for (const solver::PartitionCost &cost : solver::price(problem, placement)) {
    sum.launch += cost.launch;
    sum.compute += cost.compute;
    sum.upload += cost.upload;
    sum.download += cost.download;
  }
  return sum;
}

Standing standingElsewhere(const SubgraphPlan &subgraph, unsigned op,
                           unsigned device) {
  const OpOnDevice &there = subgraph.ops[op].devices[device];
  solver::Problem problem = subgraph.problem;
  solver::Prices &cost = problem.ops[op].cost;
  Standing standing{Standing::Dearer, cost[device]};
  if (standing.price == solver::unsupported)
    standing = {there.refusal->byUser ? Standing::Excluded
                                      : Standing::Unsupported,
                there.plainCost};
  llvm::fill(cost, solver::unsupported);
  cost[device] = standing.price;
  standing.forced = solveAgain(subgraph, problem, /*effort=*/1);
  if (standing.forced)
    standing.forcedParts = partsOf(problem, standing.forced->placement);
  if (standing.kind != Standing::Dearer ||
      llvm::none_of(problem.devices, hasLimits))
    return standing;

  // The limits are to blame only if the op would go there without them.
  llvm::for_each(problem.devices, removeLimits);
  std::optional<solver::Solution> free =
      solveAgain(subgraph, problem, /*effort=*/1);
  cost = subgraph.problem.ops[op].cost;
  cost[device] = solver::unsupported;
  std::optional<solver::Solution> otherwise =
      solveAgain(subgraph, problem, /*effort=*/1);
  if (free && otherwise && (!standing.forced || free->cost < otherwise->cost)) {
    standing.kind = Standing::OverLimit;
    standing.costWithoutLimits = free->cost;
  }
  return standing;
}

class ExplanationPrinter {
public:
  ExplanationPrinter(const Plan &plan, OpPosition position, raw_ostream &out)
      : plan(plan), subgraph(plan.subgraphs[position.subgraph]),
        op(position.op), record(subgraph.ops[op]), out(out) {}

  void print() {
    out << '\n' << printable(record.type) << ", " << describeIndex(record);
    if (!record.label.empty())
      out << " '" << printable(record.label) << "'";
    const solver::Placement &placement = subgraph.solution.placement;
    unsigned partition = partitionsOfOps(placement)[op];
    out << ", runs on the " << plan.devices[placement[partition].device].name
        << " in partition " << partition << " of " << printable(subgraph.name)
        << " (predicted times)\n";
    for (auto [device, standing] : llvm::enumerate(explainOp(subgraph, op))) {
      out << llvm::formatv("  {0,-7}{1,10}  {2}\n", plan.devices[device].name,
                           cost(standing.price),
                           printable(verdict(standing, device)));
      if (standing.kind == Standing::OverLimit)
        detail() << "Without the limits, a plan with it there takes "
                 << total(standing.costWithoutLimits) << '\n';
      if (standing.kind != Standing::Chosen)
        printForced(standing);
    }
  }

private:
  std::string cost(double value) const { return formatCost(value, plan.unit); }
  std::string change(double by) const {
    return (by < 0 ? "-" : "+") + cost(std::abs(by));
  }
  std::string total(double value) const {
    return cost(value) + " (" + change(value - subgraph.solution.cost) + ")";
  }
  raw_ostream &detail() { return out.indent(21); }

  std::string limits() const {
    SmallVector<std::string> each;
    for (const solver::Device &device : subgraph.problem.devices)
      if (hasLimits(device))
        each.push_back(device.name + " may have " + describeLimits(device));
    return llvm::join(each, "; ");
  }

  std::string verdict(const Standing &standing, unsigned device) const {
    const OpOnDevice &there = record.devices[device];
    std::string rewrite =
        there.rewrite.empty() ? "" : ", with the rewrite " + there.rewrite;
    switch (standing.kind) {
    case Standing::Chosen:
      return "chosen" + rewrite;
    case Standing::Unsupported:
      return "unsupported: " + there.refusal->reason;
    case Standing::Excluded:
      return "excluded: " + there.refusal->reason +
             (there.supported ? "" : "; also unsupported as it is");
    case Standing::OverLimit:
      return "over a limit: " + limits();
    case Standing::Dearer:
      break;
    }
    double extra = standing.forced
                       ? standing.forced->cost - subgraph.solution.cost
                       : solver::unsupported;
    double rounding = 1e-9 * subgraph.solution.cost;
    return "supported" + rewrite +
           (extra > rounding    ? ", but dearer"
            : extra < -rounding ? ", and cheaper: raise --effort"
                                : ", and costs the same");
  }

  void printForced(const Standing &standing) {
    if (!standing.forced) {
      detail() << "No plan with it there was found within the limits\n";
      return;
    }
    detail() << (standing.kind == Standing::Unsupported ? "If it ran there"
                                                        : "Forced there")
             << ", the plan takes " << total(standing.forced->cost) << " in "
             << counted(standing.forced->placement.size(), "partition")
             << ":\n";
    const solver::PartitionCost &then = standing.forcedParts;
    solver::PartitionCost now =
        partsOf(subgraph.problem, subgraph.solution.placement);
    detail() << "compute " << change(then.compute - now.compute)
             << ", transfer "
             << change(then.upload + then.download -
                       (now.upload + now.download))
             << ", launch " << change(then.launch - now.launch) << '\n';
  }

  const Plan &plan;
  const SubgraphPlan &subgraph;
  unsigned op;
  const PlannedOp &record;
  raw_ostream &out;
};

} // namespace

Expected<std::vector<OpPosition>> findOps(const Plan &plan,
                                          StringRef selector) {
  if (selector.empty())
    return makeError("expected an op's index, name or type");
  if (StringRef pattern = selector; pattern.consume_front_insensitive("name:"))
    return findByPattern(plan, pattern);
  auto [first, second] = selector.split(':');
  unsigned subgraph = 0, index = 0;
  if (!selector.trim().getAsInteger(10, index) ||
      (!first.trim().getAsInteger(10, subgraph) &&
       !second.trim().getAsInteger(10, index)))
    return findByIndex(plan, subgraph, index);
  return findByName(plan, selector);
}

std::vector<Standing> explainOp(const SubgraphPlan &subgraph, unsigned op) {
  const solver::Placement &placement = subgraph.solution.placement;
  unsigned chosen = placement[partitionsOfOps(placement)[op]].device;
  std::vector<Standing> standings;
  for (auto [device, cost] : llvm::enumerate(subgraph.problem.ops[op].cost))
    standings.push_back(device == chosen
                            ? Standing{Standing::Chosen, cost}
                            : standingElsewhere(subgraph, op, device));
  return standings;
}

Error printExplanations(const Plan &plan, StringRef selector,
                        raw_ostream &out) {
  TAC_ASSIGN(std::vector<OpPosition> found, findOps(plan, selector));
  for (OpPosition position : ArrayRef(found).take_front(maxOpsExplained))
    ExplanationPrinter(plan, position, out).print();
  if (found.size() > maxOpsExplained)
    out << "\nand " << counted(found.size() - maxOpsExplained, "more op")
        << "; give an index to see one\n";
  return Error::success();
}

} // namespace tac
