// The placement problem as plain data. Nothing in this folder knows of MLIR.
#pragma once

#include "tac/support/Error.h"

#include <limits>
#include <optional>
#include <vector>

namespace tac::solver {

/// The cost of an op on a device that may not run it.
constexpr double unsupported = std::numeric_limits<double>::infinity();
constexpr unsigned maxDevices = 32;

/// One price for each of the problem's devices.
using Prices = SmallVector<double, 4>;

struct Device {
  std::string name;
  /// Charged once for each partition on this device.
  double launch = 0;
  std::optional<unsigned> maxPartitions;
  /// The most bytes of distinct weights that one partition may hold.
  std::optional<uint64_t> maxWeightBytes;
};

/// A tensor that is not constant. One without a producer is a graph input.
/// Its prices are usually zero on the host, but need not be.
struct Tensor {
  /// Charged to each partition that reads the tensor and does not produce it.
  Prices upload;
  /// Charged to the producing partition if the tensor is read outside it or is
  /// a graph output.
  Prices download;
  bool isOutput = false;
};

struct Op {
  /// Positions in Problem::tensors. An input may repeat.
  SmallVector<unsigned, 2> inputs;
  SmallVector<unsigned, 2> outputs;
  /// Ops that must run earlier although no tensor says so.
  SmallVector<unsigned, 1> after;
  /// Positions in Problem::weightBytes. Ops may share a weight.
  SmallVector<unsigned, 2> weights;
  Prices cost;
  /// Bit `d` is set if device `d` takes the op only after a rewrite, which the
  /// runtimes' own partitioners would not do.
  uint32_t needsRewrite = 0;
};

struct Problem {
  /// In order of preference, which breaks ties.
  std::vector<Device> devices;
  /// The position of the CPU in `devices`.
  unsigned host = 0;
  std::vector<Tensor> tensors;
  /// Every op comes after the ops that it depends on.
  std::vector<Op> ops;
  std::vector<uint64_t> weightBytes;
  /// Pairs of ops that must be in one partition.
  std::vector<std::pair<unsigned, unsigned>> bonds;
};

struct Partition {
  unsigned device = 0;
  /// In the order in which they run.
  std::vector<unsigned> ops;
};

/// Partitions in the order in which they run.
using Placement = std::vector<Partition>;

struct PartitionCost {
  double launch = 0;
  double compute = 0;
  double upload = 0;
  double download = 0;

  double total() const { return launch + compute + upload + download; }
};

/// Fails unless indices are in range, ops are in dependency order, each tensor
/// has at most one producer, prices are finite (or `unsupported`) and not
/// negative, and every op has a device.
Error check(const Problem &problem);

/// Fails unless the placement runs every op once, after those it depends on, on
/// a device that takes it, and within the devices' limits. Bonds are not looked
/// at.
Error verify(const Problem &problem, const Placement &placement);

/// The cost of each partition. Limits are not looked at.
std::vector<PartitionCost> price(const Problem &problem,
                                 const Placement &placement);
double totalCost(const Problem &problem, const Placement &placement);

} // namespace tac::solver
