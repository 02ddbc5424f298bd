#include "tac/solver/Graph.h"

#include "llvm/ADT/DenseSet.h"

#include <numeric>

namespace tac::solver {

void Lists::endList() {
  if (items.size() - ends.back() > 1) {
    auto begin = items.begin() + ends.back();
    std::sort(begin, items.end());
    items.erase(std::unique(begin, items.end()), items.end());
  }
  ends.push_back(items.size());
}

Lists Lists::transposed(size_t numItems) const {
  Lists result;
  result.ends.assign(numItems + 1, 0);
  for (unsigned item : items)
    ++result.ends[item];
  std::partial_sum(result.ends.begin(), result.ends.end(), result.ends.begin());
  result.items.resize(items.size());
  for (size_t list = size(); list-- > 0;)
    for (unsigned item : (*this)[list])
      result.items[--result.ends[item]] = list;
  return result;
}

std::vector<unsigned> findProducers(const Problem &problem) {
  std::vector<unsigned> producer(problem.tensors.size(), none);
  for (auto [index, op] : llvm::enumerate(problem.ops))
    for (unsigned tensor : op.outputs)
      producer[tensor] = index;
  return producer;
}

Graph::Graph(const Problem &problem)
    : problem(problem), numOps(problem.ops.size()),
      numDevices(problem.devices.size()), producer(findProducers(problem)) {
  uint64_t allBytes = std::accumulate(problem.weightBytes.begin(),
                                      problem.weightBytes.end(), uint64_t(0));
  auto binding = [](uint64_t limit, uint64_t most) {
    return limit < most ? limit : unlimited;
  };
  for (const Device &device : problem.devices) {
    partitionLimit.push_back(
        binding(device.maxPartitions.value_or(numOps), numOps));
    weightLimit.push_back(
        binding(device.maxWeightBytes.value_or(allBytes), allBytes));
  }

  opCosts.reserve(size_t(numOps) * numDevices);
  for (auto [index, op] : llvm::enumerate(problem.ops)) {
    for (unsigned tensor : op.inputs) {
      inputs.add(tensor);
      if (producer[tensor] != none)
        predecessors.add(producer[tensor]);
    }
    for (unsigned earlier : op.after)
      predecessors.add(earlier);
    for (unsigned weight : op.weights)
      weights.add(weight);
    inputs.endList();
    predecessors.endList();
    weights.endList();

    for (auto [device, cost] : llvm::enumerate(op.cost)) {
      bool hasRoom = partitionLimit[device] > 0 &&
                     (weightLimit[device] == unlimited ||
                      weightBytes(unsigned(index)) <= weightLimit[device]);
      opCosts.push_back(hasRoom ? cost : unsupported);
    }
  }
  readers = inputs.transposed(problem.tensors.size());
}

bool Graph::hasOneOrder() const {
  for (unsigned op = 1; op < numOps; ++op)
    if (predecessors[op].empty() || predecessors[op].back() != op - 1)
      return false;
  return true;
}

uint64_t Graph::weightBytes(ArrayRef<unsigned> ops) const {
  llvm::SmallDenseSet<unsigned> seen;
  uint64_t bytes = 0;
  for (unsigned op : ops)
    for (unsigned weight : weights[op])
      if (seen.insert(weight).second)
        bytes += problem.weightBytes[weight];
  return bytes;
}

std::vector<unsigned> orderOf(const Placement &placement) {
  std::vector<unsigned> order;
  for (const Partition &partition : placement)
    llvm::append_range(order, partition.ops);
  return order;
}

} // namespace tac::solver
