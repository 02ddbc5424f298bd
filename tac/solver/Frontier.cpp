#include "tac/solver/Frontier.h"

namespace tac::solver {
namespace {

uint32_t findFreeDevices(const Graph &graph) {
  uint32_t devices = 0;
  for (unsigned device = 0; device < graph.numDevices; ++device) {
    auto movesFreely = [&](const Tensor &tensor) {
      return tensor.upload[device] == 0 && tensor.download[device] == 0;
    };
    if (graph.launch(device) == 0 &&
        graph.partitionLimit[device] == unlimited &&
        graph.weightLimit[device] == unlimited &&
        llvm::all_of(graph.problem.tensors, movesFreely))
      devices |= 1u << device;
  }
  return devices;
}

} // namespace

Frontier::Frontier(const Walk &walk)
    : walk(walk), freeDevices(findFreeDevices(walk.graph)) {
  const Graph &graph = walk.graph;
  tracksWeights = llvm::any_of(
      graph.weightLimit, [](uint64_t limit) { return limit != unlimited; });
  size_t numTensors = graph.readers.size();
  lastUse.resize(numTensors +
                 (tracksWeights ? graph.problem.weightBytes.size() : 0));
  for (auto [step, op] : llvm::enumerate(walk.order)) {
    for (unsigned tensor : graph.inputs[op])
      lastUse[tensor] = step;
    if (tracksWeights)
      for (unsigned weight : graph.weights[op])
        lastUse[numTensors + weight] = step;
  }
  findReadiness();
}

/// Ops that only free devices take, and that depend only on such ops, can run
/// before everything else. They hold nothing back, and need no stage.
void Frontier::findReadiness() {
  readyAfter.resize(walk.size());
  for (auto [step, op] : llvm::enumerate(walk.order)) {
    for (unsigned index : walk.linksInto(step)) {
      const Link &link = walk.links[index];
      if (link.isDependency && readyAfter[link.from] != none)
        readyAfter[step] = link.from + 1;
    }
    if (readyAfter[step] > 0)
      continue;
    bool mayNeedStage = false;
    for (auto [device, cost] : llvm::enumerate(walk.graph.costs(op)))
      mayNeedStage |= cost != unsupported && !isFree(device);
    if (mayNeedStage)
      sourcesEnd = step + 1;
    else
      readyAfter[step] = none;
  }
}

double Frontier::area() const {
  double area = 0;
  for (const Link &link : walk.links)
    area += link.to - link.from;
  std::vector<char> isSeen(lastUse.size());
  if (tracksWeights)
    for (auto [step, op] : llvm::enumerate(walk.order))
      for (unsigned weight : walk.graph.weights[op])
        if (!std::exchange(isSeen[weight], true))
          area += lastUse[walk.graph.readers.size() + weight] - step;
  return area;
}

void Frontier::reset() {
  numDecided = numSpineDecided = 0;
  ops.clear();
  values.clear();
  positionOf.assign(lastUse.size(), none);
  positionOfStep.assign(walk.size(), none);
}

void Frontier::advance() {
  unsigned step = numDecided++;
  if (walk.spine.behind[walk.order[step]] > numSpineDecided)
    ++numSpineDecided;
  advanceOps(step);
  advanceValues(step);
  numEntries =
      llvm::count_if(values, [](Value value) { return value.isWeight; });
  for (const WaitingOp &op : ops)
    numEntries += op.endLink - op.firstLink;
}

void Frontier::advanceOps(unsigned step) {
  lastBefore = positionOfStep[step];
  for (auto [position, op] : llvm::enumerate(ops)) {
    op.before = position;
    op.followsLast = false;
  }
  for (unsigned index : walk.linksFrom[step]) {
    const Link &link = walk.links[index];
    unsigned &position = positionOfStep[link.to];
    if (position == none) {
      position = ops.size();
      ops.push_back({.step = link.to, .firstLink = index});
    }
    ops[position].endLink = index + 1;
    ops[position].followsLast |= link.isDependency;
  }
  if (lastBefore != none)
    ops.erase(ops.begin() + lastBefore);
  for (auto [position, op] : llvm::enumerate(ops)) {
    positionOfStep[op.step] = position;
    op.isReady = readyAfter[op.step] <= numDecided;
    op.isEarly = readyAfter[op.step] == none;
    op.followsSpine = walk.spine.behind[walk.order[op.step]] > numSpineDecided;
  }
  nextOp = numDecided < walk.size() ? positionOfStep[numDecided] : none;
  spineOp = numSpineDecided > 0 && numSpineDecided < walk.spine.ops.size()
                ? positionOfStep[walk.stepOf[walk.spine.ops[numSpineDecided]]]
                : none;
}

void Frontier::touch(unsigned id, unsigned step) {
  if (positionOf[id] != none)
    values[positionOf[id]].wasTouched = true;
  else if (lastUse[id] > step)
    values.push_back({id, none, id >= walk.graph.readers.size(), true});
}

void Frontier::advanceValues(unsigned step) {
  const Graph &graph = walk.graph;
  unsigned op = walk.order[step];
  for (auto [position, value] : llvm::enumerate(values)) {
    value.before = position;
    value.wasTouched = false;
  }
  tensorsRead.clear();
  for (unsigned tensor : graph.inputs[op]) {
    tensorsRead.push_back({tensor, positionOf[tensor]});
    touch(tensor, step);
  }
  weightsRead.clear();
  if (tracksWeights)
    for (unsigned weight : graph.weights[op]) {
      unsigned id = graph.readers.size() + weight;
      weightsRead.push_back({weight, positionOf[id]});
      touch(id, step);
    }
  for (unsigned tensor : graph.problem.ops[op].outputs)
    touch(tensor, step);
  llvm::erase_if(values,
                 [&](const Value &value) { return lastUse[value.id] == step; });
  for (auto [position, value] : llvm::enumerate(values))
    positionOf[value.id] = position;
}

} // namespace tac::solver
