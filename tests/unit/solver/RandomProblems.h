// Seeded placement problems, and their optima by brute force.
#pragma once

#include "tac/solver/Problem.h"

#include <map>
#include <random>

namespace tac::test {

/// A small graph with ties, unsupported ops, shared weights, side effects,
/// unread tensors, a host that may charge, and limits if asked for.
inline solver::Problem randomProblem(unsigned seed, unsigned numOps,
                                     bool hasLimits) {
  std::mt19937 engine(seed);
  auto below = [&](unsigned end) { return unsigned(engine() % end); };
  solver::Problem problem;
  unsigned numDevices = 2 + below(3);
  problem.host = below(numDevices);
  bool isHostFree = below(4) != 0;
  auto overheads = [&](unsigned end) {
    solver::Prices prices;
    for (unsigned device = 0; device < numDevices; ++device)
      prices.push_back(isHostFree && device == problem.host ? 0 : below(end));
    return prices;
  };
  for (double launch : overheads(1 << below(7))) {
    solver::Device device{"D" + std::to_string(problem.devices.size()), launch};
    if (hasLimits && below(3) == 0)
      device.maxPartitions = 1 + below(2);
    if (hasLimits && below(3) == 0)
      device.maxWeightBytes = 4 + below(12);
    problem.devices.push_back(device);
  }
  unsigned transfers = 2 << below(5);
  auto addTensor = [&] {
    problem.tensors.push_back(
        {overheads(transfers), overheads(transfers), below(6) == 0});
    return problem.tensors.size() - 1;
  };
  for (unsigned i = 0; i < numOps; ++i)
    problem.weightBytes.push_back(1 + below(5));
  addTensor();
  addTensor();
  unsigned reach = 2 + below(numOps);
  for (unsigned index = 0; index < numOps; ++index) {
    solver::Op op;
    unsigned known = problem.tensors.size();
    for (unsigned left = below(10) ? 1 + below(3) : 0; left > 0; --left)
      op.inputs.push_back(known - 1 - below(std::min(known, reach)));
    for (unsigned left = below(5) ? 1 : below(3); left > 0; --left)
      op.outputs.push_back(addTensor());
    for (unsigned left = below(3); left > 0; --left)
      op.weights.push_back(below(numOps));
    if (index > 0 && below(8) == 0)
      op.after.push_back(below(index));
    unsigned able = below(numDevices);
    for (unsigned device = 0; device < numDevices; ++device)
      op.cost.push_back(device != able && below(4) == 0 ? solver::unsupported
                                                        : below(50));
    problem.ops.push_back(op);
  }
  return problem;
}

/// Tries every sequence of partitions, straight from the definition of their
/// cost. A set of ops is a bit mask.
class BruteForce {
public:
  explicit BruteForce(const solver::Problem &problem)
      : problem(problem), made(problem.tensors.size()),
        read(problem.tensors.size()), held(problem.weightBytes.size()) {
    for (const solver::Op &op : problem.ops) {
      unsigned bit = 1u << needs.size();
      unsigned &needed = needs.emplace_back();
      for (unsigned tensor : op.inputs) {
        read[tensor] |= bit;
        needed |= made[tensor];
      }
      for (unsigned earlier : op.after)
        needed |= 1u << earlier;
      for (unsigned tensor : op.outputs)
        made[tensor] = bit;
      for (unsigned weight : op.weights)
        held[weight] |= bit;
    }
  }

  /// Allows only the input order.
  BruteForce &inOrder() {
    for (size_t op = 1; op < needs.size(); ++op)
      needs[op] |= 1u << (op - 1);
    return *this;
  }

  /// Infinite if the limits cannot be met.
  double optimum() const {
    unsigned all = (1u << needs.size()) - 1;
    std::vector<std::map<Counts, double>> best(all + 1);
    best[0][Counts(problem.devices.size())] = 0;
    double least = solver::unsupported;
    for (unsigned done = 1; done <= all; ++done)
      if (isClosed(done))
        for (unsigned last = done; last; last = (last - 1) & done)
          extend(best[done & ~last], last, best[done]);
    for (const auto &[counts, cost] : best[all])
      least = std::min(least, cost);
    return least;
  }

private:
  using Counts = std::vector<unsigned>;

  bool isClosed(unsigned ops) const {
    for (size_t op = 0; op < needs.size(); ++op)
      if (ops >> op & 1 && needs[op] & ~ops)
        return false;
    return true;
  }

  double cost(unsigned ops, unsigned device) const {
    for (auto [first, second] : problem.bonds)
      if ((ops >> first ^ ops >> second) & 1)
        return solver::unsupported;
    uint64_t bytes = 0;
    for (size_t weight = 0; weight < held.size(); ++weight)
      bytes += held[weight] & ops ? problem.weightBytes[weight] : 0;
    if (bytes > problem.devices[device].maxWeightBytes.value_or(bytes))
      return solver::unsupported;
    double total = problem.devices[device].launch;
    for (size_t op = 0; op < needs.size(); ++op)
      total += ops >> op & 1 ? problem.ops[op].cost[device] : 0;
    for (size_t index = 0; index < made.size(); ++index) {
      const solver::Tensor &tensor = problem.tensors[index];
      if (!(made[index] & ops))
        total += read[index] & ops ? tensor.upload[device] : 0;
      else if (tensor.isOutput || read[index] & ~ops)
        total += tensor.download[device];
    }
    return total;
  }

  void extend(const std::map<Counts, double> &from, unsigned ops,
              std::map<Counts, double> &to) const {
    for (size_t device = 0; !from.empty() && device < problem.devices.size();
         ++device) {
      double added = cost(ops, device);
      std::optional<unsigned> limit = problem.devices[device].maxPartitions;
      for (const auto &[before, paid] : from) {
        Counts counts = before;
        if (added == solver::unsupported || (limit && ++counts[device] > limit))
          continue;
        double &least = to.try_emplace(counts, paid + added).first->second;
        least = std::min(least, paid + added);
      }
    }
  }

  const solver::Problem &problem;
  std::vector<unsigned> needs, made, read, held;
};

} // namespace tac::test
