#include "tac/passes/planning/OpPricer.h"

#include "tac/cost_models/MeasureWork.h"
#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Tags.h"

namespace tac {
namespace {

/// Loops within loops multiply, and sums of prices must stay finite.
constexpr double maxCost = 1e100;

double startupShare(const Target &target) {
  std::optional<uint64_t> runs = target.options.constraints.expectedRuns;
  return runs ? 1.0 / *runs : 0;
}

} // namespace

double launchCost(const Target &target, unsigned device) {
  const Hardware &hardware = target.hardware(device);
  return hardware.launchCost() +
         hardware.startupCost().perPartition * startupShare(target);
}

std::optional<Refusal> hardwareRefusal(const Target &target, unsigned device,
                                       Operation *op, const Shapes &shapes) {
  if (device != target.profile.host && tfl::isOpaque(op))
    return Refusal{"unknown to tac",
                   (tfl::displayName(op) +
                    ": it has a code, option, type or kind of quantisation "
                    "that tac cannot judge")
                       .str()};
  return target.hardware(device).refusal(op, shapes);
}

std::optional<Refusal> OpPricer::unsupported(Operation *op,
                                             unsigned device) const {
  return hardwareRefusal(context.target, device, op, shapes);
}

std::optional<Refusal> OpPricer::excluded(Operation *op,
                                          unsigned device) const {
  const Target &target = context.target;
  if (target.options.calleesOnHost && !context.isEntry &&
      device != target.profile.host)
    return Refusal{"called subgraph",
                   (tfl::displayName(op) + ": in a split model, a subgraph "
                                           "stays with the op that calls it")
                       .str(),
                   /*byUser=*/true};
  if (device != target.profile.host &&
      op->getDiscardableAttr(skipAnnotationAttr))
    return Refusal{
        skipAnnotationAttr.str(),
        (tfl::displayName(op) + ": a filter marked it " + skipAnnotationAttr)
            .str(),
        /*byUser=*/true};
  return context.rules.refusal(op, context.subgraph, device);
}

std::optional<Refusal> OpPricer::refusal(Operation *op, unsigned device) const {
  if (std::optional<Refusal> byUser = excluded(op, device))
    return byUser;
  return unsupported(op, device);
}

double PlanningContext::calledCost(
    Operation *op, function_ref<double(const CalleeCost &)> part) const {
  SmallVector<double, 2> costs;
  for (StringAttr name : tfl::calleesOf(op))
    if (auto found = callees.find(name); found != callees.end())
      costs.push_back(part(found->second));
  if (costs.empty() || tfl::kindOf(op) == tfl::OpKind::CallOnce)
    return 0;
  if (tfl::isLoop(op))
    return std::min(trips.of(op) * llvm::sum_of(costs), maxCost);
  // Only one branch runs, and which is not known.
  return *llvm::max_element(costs);
}

double OpPricer::cost(Operation *op, unsigned device, OpWork work,
                      function_ref<bool(Operation *)> runsThere) const {
  work.fusesIntoProducer =
      work.isElementwise() && llvm::any_of(op->getOperands(), [&](Value input) {
        Operation *producer = input.getDefiningOp();
        return producer && input.hasOneUse() && runsThere(producer);
      });
  const Target &target = context.target;
  const Hardware &hardware = target.hardware(device);
  double total = hardware.opCost(op, work);
  if (double share = startupShare(target)) {
    StartupCost startup = hardware.startupCost();
    total +=
        share * (startup.perOp + startup.perWeightByte * work.weights.bytes);
  }
  if (!context.callees.empty())
    total += context.calledCost(op, [&](const CalleeCost &callee) {
      return device == target.profile.host ? callee.planned
                                           : callee.whole[device];
    });
  return total;
}

double OpPricer::cost(Operation *op, unsigned device) const {
  return cost(op, device, measureWork(op, shapes), [&](Operation *producer) {
    return !tfl::isConstant(producer->getResult(0)) &&
           !unsupported(producer, device);
  });
}

} // namespace tac
