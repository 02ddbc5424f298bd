#include "tac/solver/State.h"

namespace tac::solver {
namespace {

void insertStage(State &state, unsigned index, Stage stage) {
  state.stages.insert(state.stages.begin() + index, stage);
  for (Place &place : state.earliest)
    place += place > 2 * index ? 2 : 0;
  // Adding the later bits to themselves shifts them.
  for (Holders &holders : state.holders)
    holders += holders & stagesFrom(2 * index);
}

void eraseStage(State &state, unsigned index) {
  state.stages.erase(state.stages.begin() + index);
  for (Place &place : state.earliest)
    if (place > 2 * index)
      place = std::max<int>(2 * index, place - 2);
  for (Holders &holders : state.holders)
    holders = (holders & (stagesBefore(index) | owesDownload)) |
              (holders & stagesFrom(2 * index + 2)) >> 1;
}

/// How states change as the frontier passes an op.
class Rules {
public:
  explicit Rules(const Frontier &frontier)
      : frontier(frontier), walk(frontier.walk), graph(walk.graph) {}

  void listMoves(const State &parent, SmallVectorImpl<Move> &moves) const;
  void apply(const State &parent, Move move, State &child) const;
  void closeFirstStage(State &state) const;

private:
  /// The bytes of the op's weights that a stage, given by its bit, lacks.
  uint64_t addedWeightBytes(const State &parent, Holders stage) const;
  double transferCost(const State &parent, Move move, Holders stage) const;
  void carryOver(const State &parent, Move move, State &child) const;
  /// Returns the earliest place that any undecided op may take.
  Place tightenPlaces(State &state) const;
  void dropIdleHolders(State &state) const;
  void dropIdleStages(State &state, Place floor) const;
  void settleDownload(State &state, unsigned position) const;

  const Frontier &frontier;
  const Walk &walk;
  const Graph &graph;
};

uint64_t Rules::addedWeightBytes(const State &parent, Holders stage) const {
  uint64_t bytes = 0;
  for (Frontier::Use use : frontier.weightsRead)
    if (use.before == none || !(parent.holders[use.before] & stage))
      bytes += graph.problem.weightBytes[use.index];
  return bytes;
}

void Rules::listMoves(const State &parent, SmallVectorImpl<Move> &moves) const {
  moves.clear();
  ArrayRef<double> costs = graph.costs(walk.order[frontier.numDecided - 1]);
  Place first =
      frontier.lastBefore == none ? 0 : parent.earliest[frontier.lastBefore];
  for (unsigned index = first / 2; index < parent.stages.size(); ++index) {
    const Stage &stage = parent.stages[index];
    if (costs[stage.device] != unsupported &&
        stage.weightBytes + addedWeightBytes(parent, 1u << index) <=
            graph.weightLimit[stage.device])
      moves.push_back({stage.device, Place(2 * index + 1)});
  }
  Place firstGap = first + first % 2;
  for (unsigned device = 0; device < graph.numDevices; ++device) {
    if (costs[device] == unsupported ||
        (!parent.launches.empty() &&
         parent.launches[device] >= graph.partitionLimit[device]))
      continue;
    Place lastGap =
        frontier.isFree(device) ? firstGap : 2 * parent.stages.size();
    for (Place gap = firstGap; gap <= lastGap; gap += 2)
      moves.push_back({device, gap});
  }
}

double Rules::transferCost(const State &parent, Move move,
                           Holders stage) const {
  double cost = 0;
  for (Frontier::Use use : frontier.tensorsRead) {
    Holders holders = use.before == none ? 0 : parent.holders[use.before];
    if (holders & stage)
      continue;
    cost += graph.upload(use.index, move.device);
    if (holders & owesDownload)
      cost += graph.download(use.index, parent.deviceOf(holders));
  }
  unsigned op = walk.order[frontier.numDecided - 1];
  for (unsigned tensor : graph.problem.ops[op].outputs)
    if (graph.problem.tensors[tensor].isOutput)
      cost += graph.download(tensor, move.device);
  return cost;
}

/// Lays the parent's entries out for the new frontier, with the op in its
/// place.
void Rules::carryOver(const State &parent, Move move, State &child) const {
  child.stages = parent.stages;
  child.launches = parent.launches;
  child.earliest.resize_for_overwrite(frontier.ops.size());
  for (auto [place, op] : llvm::zip_first(child.earliest, frontier.ops))
    place = op.before == none ? 0 : parent.earliest[op.before];
  child.holders.resize_for_overwrite(frontier.values.size());
  for (auto [holders, value] : llvm::zip_first(child.holders, frontier.values))
    holders = value.before == none ? 0 : parent.holders[value.before];

  unsigned step = frontier.numDecided - 1;
  if (isGap(move.place) && !frontier.isFree(move.device)) {
    insertStage(child, move.place++ / 2, {move.device, step});
    if (graph.partitionLimit[move.device] != unlimited)
      ++child.launches[move.device];
  }
  for (auto [place, op] : llvm::zip_first(child.earliest, frontier.ops))
    if (op.followsLast)
      place = std::max(place, move.place);

  Holders stage = isGap(move.place) ? 0 : 1u << move.place / 2;
  for (auto [holders, value] :
       llvm::zip_first(child.holders, frontier.values)) {
    if (!value.wasTouched || holders & stage)
      continue;
    if (value.isWeight) {
      holders |= graph.weightLimit[move.device] != unlimited ? stage : 0;
    } else if (graph.producer[value.id] == walk.order[step] &&
               !graph.problem.tensors[value.id].isOutput &&
               graph.download(value.id, move.device) > 0) {
      holders = stage | owesDownload;
    } else {
      holders &= ~owesDownload;
      holders |= graph.upload(value.id, move.device) > 0 ? stage : 0;
    }
  }
}

void Rules::apply(const State &parent, Move move, State &child) const {
  Holders stage = isGap(move.place) ? 0 : 1u << move.place / 2;
  child.paid = parent.paid + (stage ? 0 : graph.launch(move.device)) +
               graph.cost(walk.order[frontier.numDecided - 1], move.device) +
               transferCost(parent, move, stage);
  carryOver(parent, move, child);
  if (graph.weightLimit[move.device] != unlimited)
    child.stages[move.place / 2].weightBytes += addedWeightBytes(parent, stage);

  Place floor = tightenPlaces(child);
  dropIdleHolders(child);
  dropIdleStages(child, floor);
}

Place Rules::tightenPlaces(State &state) const {
  auto raise = [&](unsigned position, Place least) {
    Place &place = state.earliest[position];
    place = std::max(place, least);
    unsigned op = walk.order[frontier.ops[position].step];
    if (!isGap(place) &&
        graph.cost(op, state.stages[place / 2].device) == unsupported)
      ++place;
    return place;
  };
  Place spine = frontier.spineOp == none ? 0 : raise(frontier.spineOp, 0);
  Place floor = frontier.hasSources() ? 0 : 2 * state.stages.size();
  for (auto [position, op] : llvm::enumerate(frontier.ops)) {
    Place place = raise(position, op.followsSpine ? spine : 0);
    if (op.isReady)
      floor = std::min(floor, place);
  }
  for (auto [position, op] : llvm::enumerate(frontier.ops))
    if (!op.isReady && !op.isEarly)
      raise(position, floor);
  return floor;
}

void Rules::settleDownload(State &state, unsigned position) const {
  Holders &holders = state.holders[position];
  state.paid +=
      graph.download(frontier.values[position].id, state.deviceOf(holders));
  holders &= ~owesDownload;
}

/// Pays the downloads that have become certain, and forgets that a stage holds
/// a tensor once no reader can join it.
void Rules::dropIdleHolders(State &state) const {
  SmallVector<Holders, 32> useful(state.holders.size());
  for (auto [place, op] : llvm::zip_first(state.earliest, frontier.ops))
    for (unsigned link = op.firstLink; link < op.endLink; ++link) {
      if (walk.links[link].tensor == none)
        continue;
      unsigned position = frontier.positionOfTensor(walk.links[link].tensor);
      Holders holders = state.holders[position];
      if (holders & owesDownload && !(holders & stagesFrom(place)))
        settleDownload(state, position);
      useful[position] |= stagesFrom(place);
    }
  for (auto [holders, kept, value] :
       llvm::zip_first(state.holders, useful, frontier.values))
    if (!value.isWeight)
      holders &= kept | owesDownload;
}

/// Forgets stages that no op can join, or that are no better than new ones.
void Rules::dropIdleStages(State &state, Place floor) const {
  Holders holding = 0;
  for (Holders holders : state.holders)
    holding |= holders;
  for (unsigned index = state.stages.size(); index-- > 0;) {
    unsigned device = state.stages[index].device;
    if (2 * index + 1 < floor ||
        (!(holding >> index & 1) && graph.launch(device) == 0 &&
         graph.partitionLimit[device] == unlimited))
      eraseStage(state, index);
  }
}

void Rules::closeFirstStage(State &state) const {
  for (auto [position, holders] : llvm::enumerate(state.holders))
    if (holders == (owesDownload | 1))
      settleDownload(state, position);
  eraseStage(state, 0);
}

} // namespace

uint64_t State::hash() const {
  // LLVM's hashes may differ from run to run, and the work done must not.
  uint64_t hash = 0;
  auto mix = [&](uint64_t word) {
    hash = (llvm::rotl(hash, 23) + word + 1) * 0x9e3779b97f4a7c15;
  };
  for (const Stage &stage : stages)
    mix(stage.weightBytes * maxDevices + stage.device);
  llvm::for_each(earliest, mix);
  llvm::for_each(holders, mix);
  llvm::for_each(launches, mix);
  return hash;
}

State initialState(const Graph &graph) {
  State state;
  if (graph.limitsPartitions())
    state.launches.resize(graph.numDevices);
  return state;
}

void listMoves(const Frontier &frontier, const State &parent,
               SmallVectorImpl<Move> &moves) {
  Rules(frontier).listMoves(parent, moves);
}

void applyMove(const Frontier &frontier, const State &parent, Move move,
               State &child) {
  Rules(frontier).apply(parent, move, child);
}

void closeFirstStage(const Frontier &frontier, State &state) {
  Rules(frontier).closeFirstStage(state);
}

} // namespace tac::solver
