#include "tac/solver/CutPoints.h"

#include "llvm/ADT/bit.h"

#include <cmath>

namespace tac::solver {
namespace {

/// A cost in fixed point, with the tie-breaks in its lowest bits. Sums are
/// exact, so equal costs do tie, and a refund leaves no rounding error.
using Score = __int128;
constexpr int tieBits = 42;
constexpr int fractionBits = 22;
/// All of a problem's prices add up to less than 2^wholeBits units.
constexpr int wholeBits = 54;
/// A surcharge is at most that sum, but is paid for many partitions.
constexpr int spareBits = 125 - tieBits - fractionBits - wholeBits;
constexpr Score unreachable = Score(1) << 126;

/// The most table entries to spend on counting partitions.
constexpr double maxCountingEntries = 1 << 20;

/// Scores of the places where the open partition may have started. A tree gives
/// the cheapest while charges are added to all starts from some place on.
class Starts {
public:
  explicit Starts(size_t size) : nodes(2 * llvm::bit_ceil(size)) {}

  bool empty() const { return nodes[1].least == unreachable; }
  Score leastScore() const { return nodes[1].least + common; }
  unsigned cheapest() const { return nodes[1].start; }

  void chargeAll(Score amount) { common += amount; }
  void chargeFrom(unsigned start, Score amount) {
    if (start >= end || amount == 0)
      return;
    Node &node = leaf(start);
    node.charge += amount;
    if (node.least != unreachable)
      node.least += amount;
    update(start);
  }

  /// `start` must be later than every earlier one.
  void append(unsigned start, Score score) {
    leaf(start) = {0, score - common - nodes[1].charge, start};
    end = start + 1;
    update(start);
  }

  void dropBefore(unsigned start) {
    for (; begin < start; ++begin)
      if (std::exchange(leaf(begin).least, unreachable) != unreachable)
        update(begin);
  }

private:
  /// The sum of the charges that begin in a range, and the least score there
  /// without the charges that begin before it.
  struct Node {
    Score charge = 0;
    Score least = unreachable;
    unsigned start = 0;
  };

  Node &leaf(unsigned start) { return nodes[nodes.size() / 2 + start]; }

  void update(unsigned start) {
    for (size_t i = (nodes.size() / 2 + start) / 2; i > 0; i /= 2) {
      const Node &left = nodes[2 * i], &right = nodes[2 * i + 1];
      Score viaRight = left.charge + right.least;
      bool isRight = right.least != unreachable && viaRight < left.least;
      nodes[i] = {left.charge + right.charge, isRight ? viaRight : left.least,
                  isRight ? right.start : left.start};
    }
  }

  std::vector<Node> nodes;
  Score common = 0;
  unsigned begin = 0;
  unsigned end = 0;
};

/// Dynamic programming over the prefixes of an order. There is a layer of
/// prefixes for each combination of partition counts on the counted devices.
class Cutter {
public:
  Cutter(const Graph &graph, ArrayRef<unsigned> order);

  std::optional<Placement> run();

  /// Makes `run` keep the device's limit on partitions, if that is affordable.
  bool tryToCount(unsigned device);
  /// Makes the device's launches dearer, unless they outweigh all else already.
  bool tryToSurcharge(unsigned device);

private:
  /// The cheapest way to run a prefix, by its last partition.
  struct Prefix {
    Score score = unreachable;
    unsigned start = 0;
    unsigned device = 0;
  };
  struct Lane {
    /// By position: the first start from which a partition can reach it.
    std::vector<unsigned> firstStart;
    /// The distance between layers that differ by one partition on the device.
    size_t stride = 0;
    Score surcharge = 0;
  };

  Score toScore(double price) const;
  std::vector<unsigned> findFirstStarts(unsigned device) const;
  void fillLayer(size_t layer);
  void extend(Starts &starts, unsigned device, unsigned position,
              Score before) const;
  Placement traceBack(size_t layer);
  Prefix &prefix(size_t layer, unsigned length) {
    return prefixes[layer * (order.size() + 1) + length];
  }

  const Graph &graph;
  ArrayRef<unsigned> order;
  double unitsPerPrice = 1;
  /// By tensor: one past the position of its producer and of its last reader,
  /// and of the op that touched it last while a layer is being filled.
  std::vector<unsigned> producedBefore, readBefore, touchedBefore;
  SmallVector<Lane, 4> lanes;
  size_t numLayers = 1;
  std::vector<Prefix> prefixes;
};

Cutter::Cutter(const Graph &graph, ArrayRef<unsigned> order)
    : graph(graph), order(order), producedBefore(graph.producer.size()),
      readBefore(graph.producer.size()) {
  double total = 0;
  for (auto [position, op] : llvm::enumerate(order)) {
    for (unsigned tensor : graph.inputs[op]) {
      readBefore[tensor] = position + 1;
      total += *llvm::max_element(graph.problem.tensors[tensor].upload);
    }
    for (unsigned tensor : graph.problem.ops[op].outputs) {
      producedBefore[tensor] = position + 1;
      total += *llvm::max_element(graph.problem.tensors[tensor].download);
    }
    for (unsigned device = 0; device < graph.numDevices; ++device)
      if (graph.cost(op, device) != unsupported)
        total += graph.cost(op, device) + graph.launch(device);
  }
  if (total > 1e-200)
    unitsPerPrice = std::ldexp(1, wholeBits - 1 - std::ilogb(total));
  for (unsigned device = 0; device < graph.numDevices; ++device)
    lanes.push_back({findFirstStarts(device)});
}

Score Cutter::toScore(double price) const {
  double units = price * unitsPerPrice;
  auto whole = int64_t(units);
  auto fraction = int64_t((units - whole) * (1 << fractionBits));
  return Score(whole) << (fractionBits + tieBits) | Score(fraction) << tieBits;
}

std::vector<unsigned> Cutter::findFirstStarts(unsigned device) const {
  std::optional<uint64_t> limit = graph.problem.devices[device].maxWeightBytes;
  ArrayRef<uint64_t> sizes = graph.problem.weightBytes;
  std::vector<unsigned> users(limit ? sizes.size() : 0);
  std::vector<unsigned> firstStart(order.size());
  uint64_t held = 0;
  unsigned first = 0, fitsFrom = 0;
  for (auto [position, op] : llvm::enumerate(order)) {
    if (graph.cost(op, device) == unsupported)
      first = position + 1;
    if (limit) {
      for (unsigned weight : graph.weights[op])
        held += users[weight]++ == 0 ? sizes[weight] : 0;
      while (held > *limit)
        for (unsigned weight : graph.weights[order[fitsFrom++]])
          held -= --users[weight] == 0 ? sizes[weight] : 0;
    }
    firstStart[position] = std::max(first, fitsFrom);
  }
  return firstStart;
}

/// Adds the op at `position` to every open partition, and opens one with it
/// after a prefix that scores `before`.
void Cutter::extend(Starts &starts, unsigned device, unsigned position,
                    Score before) const {
  unsigned op = order[position];
  Score opening = toScore(graph.launch(device)) + lanes[device].surcharge + 1;
  for (unsigned tensor : graph.inputs[op]) {
    Score upload = toScore(graph.upload(tensor, device));
    opening += upload;
    starts.chargeFrom(touchedBefore[tensor], upload);
    // Partitions that hold the producer and every reader get the download back.
    if (readBefore[tensor] == position + 1 && producedBefore[tensor] &&
        !graph.problem.tensors[tensor].isOutput) {
      Score download = toScore(graph.download(tensor, device));
      starts.chargeAll(-download);
      starts.chargeFrom(producedBefore[tensor], download);
    }
  }

  // No later charge favours a later start, so a dearer one can win only where a
  // limit on weights cuts the earlier ones off.
  if (before != unreachable &&
      (starts.empty() || before + opening < starts.leastScore() ||
       graph.problem.devices[device].maxWeightBytes))
    starts.append(position, before + opening);

  Score work = toScore(graph.cost(op, device)) + device * (order.size() + 1);
  for (unsigned tensor : graph.problem.ops[op].outputs)
    if (readBefore[tensor] || graph.problem.tensors[tensor].isOutput)
      work += toScore(graph.download(tensor, device));
  starts.chargeAll(work);
}

void Cutter::fillLayer(size_t layer) {
  SmallVector<std::pair<unsigned, Starts>, 4> open;
  for (auto [device, lane] : llvm::enumerate(lanes))
    if (!lane.stride || layer / lane.stride %
                            (*graph.problem.devices[device].maxPartitions + 1))
      open.emplace_back(device, Starts(order.size()));

  touchedBefore = producedBefore;
  for (unsigned position = 0; position < order.size(); ++position) {
    Prefix &best = prefix(layer, position + 1);
    for (auto &[device, starts] : open) {
      const Lane &lane = lanes[device];
      starts.dropBefore(lane.firstStart[position]);
      if (lane.firstStart[position] > position)
        continue;
      extend(starts, device, position,
             prefix(layer - lane.stride, position).score);
      if (!starts.empty() && starts.leastScore() < best.score)
        best = {starts.leastScore(), starts.cheapest(), device};
    }
    for (unsigned tensor : graph.inputs[order[position]])
      touchedBefore[tensor] = position + 1;
  }
}

Placement Cutter::traceBack(size_t layer) {
  Placement placement;
  for (unsigned end = order.size(); end > 0;) {
    const Prefix &last = prefix(layer, end);
    placement.push_back(
        {last.device, order.slice(last.start, end - last.start).vec()});
    if (!llvm::is_sorted(placement.back().ops))
      llvm::sort(placement.back().ops);
    layer -= lanes[last.device].stride;
    end = last.start;
  }
  std::reverse(placement.begin(), placement.end());
  return placement;
}

std::optional<Placement> Cutter::run() {
  prefixes.assign(numLayers * (order.size() + 1), {});
  prefix(0, 0).score = 0;
  size_t best = 0;
  for (size_t layer = 0; layer < numLayers; ++layer) {
    fillLayer(layer);
    if (prefix(layer, order.size()).score < prefix(best, order.size()).score)
      best = layer;
  }
  if (prefix(best, order.size()).score == unreachable)
    return std::nullopt;
  return traceBack(best);
}

bool Cutter::tryToCount(unsigned device) {
  size_t counts = *graph.problem.devices[device].maxPartitions + 1;
  if (double(numLayers) * counts * order.size() > maxCountingEntries)
    return false;
  lanes[device].stride = numLayers;
  numLayers *= counts;
  return true;
}

bool Cutter::tryToSurcharge(unsigned device) {
  Score most = (unreachable >> 1) / (order.size() + (1 << spareBits));
  Score &surcharge = lanes[device].surcharge;
  if (surcharge == most)
    return false;
  surcharge = std::clamp(4 * surcharge, most >> 20, most);
  return true;
}

} // namespace

std::optional<Placement> bestCuts(const Graph &graph,
                                  ArrayRef<unsigned> order) {
  Cutter cutter(graph, order);
  while (std::optional<Placement> placement = cutter.run()) {
    SmallVector<unsigned> counts(graph.numDevices);
    for (const Partition &partition : *placement)
      ++counts[partition.device];
    bool isValid = true;
    for (auto [index, device] : llvm::enumerate(graph.problem.devices)) {
      if (!device.maxPartitions || counts[index] <= *device.maxPartitions)
        continue;
      isValid = false;
      if (!cutter.tryToCount(index) && !cutter.tryToSurcharge(index))
        return std::nullopt;
    }
    if (isValid)
      return placement;
  }
  return std::nullopt;
}

} // namespace tac::solver
