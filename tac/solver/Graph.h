// A problem indexed for the algorithms in this folder.
#pragma once

#include "tac/solver/Problem.h"

namespace tac::solver {

/// No op, where one might have been.
constexpr unsigned none = ~0u;
constexpr uint64_t unlimited = ~uint64_t(0);

/// Many short lists of indices, held in one array.
class Lists {
public:
  size_t size() const { return ends.size() - 1; }
  ArrayRef<unsigned> operator[](size_t list) const {
    return {items.data() + ends[list], items.data() + ends[list + 1]};
  }

  /// Adds to the list that is being built.
  void add(unsigned item) { items.push_back(item); }
  /// Ends that list, leaving it sorted and without repeats.
  void endList();
  /// For each item below `numItems`, the lists that hold it.
  Lists transposed(size_t numItems) const;

private:
  std::vector<unsigned> ends = {0};
  std::vector<unsigned> items;
};

/// For each tensor, the op that produces it, or `none`.
std::vector<unsigned> findProducers(const Problem &problem);

/// The problem must have passed `check`, and must outlive the graph.
class Graph {
public:
  explicit Graph(const Problem &problem);

  /// Also `unsupported` if the device's limits leave no room for the op.
  ArrayRef<double> costs(size_t op) const {
    return {&opCosts[op * numDevices], numDevices};
  }
  double cost(unsigned op, unsigned device) const { return costs(op)[device]; }
  double launch(unsigned device) const {
    return problem.devices[device].launch;
  }
  double upload(unsigned tensor, unsigned device) const {
    return problem.tensors[tensor].upload[device];
  }
  double download(unsigned tensor, unsigned device) const {
    return problem.tensors[tensor].download[device];
  }
  bool limitsPartitions() const {
    return *llvm::min_element(partitionLimit) != unlimited;
  }
  /// Whether each op depends on the one before it.
  bool hasOneOrder() const;
  /// The bytes of the ops' distinct weights.
  uint64_t weightBytes(ArrayRef<unsigned> ops) const;

  const Problem &problem;
  unsigned numOps;
  unsigned numDevices;
  /// By device: its limits, or `unlimited` where they cannot bind.
  SmallVector<uint64_t, 4> partitionLimit, weightLimit;
  /// By tensor.
  std::vector<unsigned> producer;
  Lists readers;
  /// By op.
  Lists inputs;
  Lists weights;
  Lists predecessors;

private:
  std::vector<double> opCosts;
};

/// The ops in the order in which they run.
std::vector<unsigned> orderOf(const Placement &placement);

} // namespace tac::solver
