#include "tac/solver/Bounds.h"

namespace tac::solver {
namespace {

/// Whether `state` can offer all that `other` does for no more than `budget`,
/// if it shares the first `numShared` stages and opens the others anew.
bool canImitate(const Frontier &frontier, const State &state,
                const State &other, unsigned numShared, double budget) {
  const Graph &graph = frontier.walk.graph;
  ArrayRef<Stage> reopened = ArrayRef(other.stages).drop_front(numShared);
  for (const Stage &stage : reopened)
    budget -= graph.launch(stage.device);
  if (budget < 0)
    return false;

  for (auto [mine, theirs] : llvm::zip_first(state.earliest, other.earliest))
    if (mine > theirs && theirs < 2 * numShared)
      return false;
  for (auto [device, count] : llvm::enumerate(state.launches)) {
    auto isHere = [&](const Stage &stage) { return stage.device == device; };
    if (graph.partitionLimit[device] != unlimited &&
        count + llvm::count_if(reopened, isHere) > other.launches[device])
      return false;
  }

  Holders shared = stagesBefore(numShared);
  for (auto [mine, theirs, value] :
       llvm::zip_first(state.holders, other.holders, frontier.values)) {
    Holders lacking = theirs & ~(mine & shared) & ~owesDownload;
    if (value.isWeight) {
      if (lacking & shared)
        return false;
      continue;
    }
    for (; lacking; lacking &= lacking - 1)
      budget -= graph.upload(value.id, other.deviceOf(lacking));
    if (mine & owesDownload && !(mine == theirs && mine & shared))
      budget -= graph.download(value.id, state.deviceOf(mine));
    if (budget < 0)
      return false;
  }
  return true;
}

} // namespace

bool dominates(const Frontier &frontier, const State &state,
               const State &other) {
  double lead = other.paid - state.paid;
  if (lead < 0)
    return false;
  unsigned numShared = 0;
  for (auto [mine, theirs] : llvm::zip(state.stages, other.stages)) {
    if (mine.device != theirs.device || mine.weightBytes > theirs.weightBytes)
      break;
    ++numShared;
  }
  return canImitate(frontier, state, other, numShared, lead) ||
         (numShared > 0 && canImitate(frontier, state, other, 0, lead));
}

Bounds Estimator::priceWaitingOp(const State &state, unsigned position,
                                 Bounds *costs) const {
  const Walk &walk = frontier.walk;
  const Frontier::WaitingOp &op = frontier.ops[position];
  unsigned numDevices = walk.graph.numDevices;
  Place place = state.earliest[position];
  bool isOnSpine = position == frontier.spineOp;
  unsigned current = isGap(place) ? none : state.stages[place / 2].device;
  for (unsigned device = 0; device < numDevices; ++device)
    costs[device] = {
        isOnSpine && device != current ? withLaunches.launch(device) : 0};

  for (unsigned link = op.firstLink; link < op.endLink; ++link) {
    unsigned tensor = walk.links[link].tensor;
    Holders holders =
        tensor == none ? 0 : state.holders[frontier.positionOfTensor(tensor)];
    uint32_t holdingDevices = 0;
    for (Holders left = holders & stagesFrom(place); left; left &= left - 1)
      holdingDevices |= 1u << state.deviceOf(left);
    double leave =
        holders & owesDownload ? walk.leave(link)[state.deviceOf(holders)] : 0;
    const double *enter = walk.enter(link);
    const double *with = withLaunches.outlook(link);
    const double *without = withoutLaunches.outlook(link);
    for (unsigned device = 0; device < numDevices; ++device) {
      double transfer =
          (leave + enter[device]) * (~holdingDevices >> device & 1);
      costs[device] += {transfer + with[device], transfer + without[device]};
    }
  }

  Bounds least = costs[0];
  for (unsigned device = 1; device < numDevices; ++device)
    least = {std::min(least.with, costs[device].with),
             std::min(least.without, costs[device].without)};
  return least;
}

Bounds Estimator::estimate(const State &state,
                           llvm::MutableArrayRef<Bounds> regrets) const {
  const Walk &walk = frontier.walk;
  Bounds bounds = {state.paid + withLaunches.rest(frontier.numDecided),
                   state.paid + withoutLaunches.rest(frontier.numDecided)};
  // `regrets` serves as scratch space until the next op, which comes last.
  for (unsigned position = 0; position < frontier.ops.size(); ++position)
    if (position != frontier.nextOp)
      bounds += priceWaitingOp(state, position, regrets.data());
  if (frontier.nextOp == none) {
    llvm::fill(regrets, Bounds());
  } else {
    Bounds least = priceWaitingOp(state, frontier.nextOp, regrets.data());
    bounds += least;
    for (Bounds &regret : regrets)
      regret += {-least.with, -least.without};
  }

  if (!state.launches.empty())
    bounds.with -= withLaunches.refund(state.launches);
  if (frontier.numDecided <= walk.stepOf[walk.spine.ops.back()]) {
    Place spine =
        frontier.spineOp == none ? 0 : state.earliest[frontier.spineOp];
    for (const Stage &stage : llvm::drop_begin(state.stages, (spine + 1) / 2))
      bounds.with -= withLaunches.launch(stage.device);
  }
  return bounds;
}

} // namespace tac::solver
