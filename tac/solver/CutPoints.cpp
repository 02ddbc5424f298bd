#include "tac/solver/CutPoints.h"

#include "tac/solver/Starts.h"

#include <cmath>

namespace tac::solver {
namespace {

// From its lowest bits up, a score holds the tie-breaks, then the cost in fixed
// point. Sums are exact, so equal costs do tie, and a refund leaves no rounding
// error.
constexpr int tieBits = 42;
constexpr int fractionBits = 22;
/// All of a problem's prices add up to less than 2^wholeBits units.
constexpr int wholeBits = 54;
/// Only surcharges can add up to this. Stopping there rules out overflow.
constexpr Score tooDear = unreachable / 2;

/// The most table entries to spend on counting partitions.
constexpr double maxCountingEntries = 1 << 20;

/// How much a surcharge grows at a time.
constexpr double surchargeStep = 8;

SmallVector<unsigned> devicesOverLimit(const Graph &graph,
                                       const Placement &placement) {
  SmallVector<unsigned> counts(graph.numDevices), devices;
  for (const Partition &partition : placement)
    if (counts[partition.device]++ == graph.partitionLimit[partition.device])
      devices.push_back(partition.device);
  return devices;
}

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
  /// Lowers the surcharges as far as the limits allow. `valid` keeps them.
  Placement easeSurcharges(Placement valid);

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
    double surcharge = 0;
    Score launch = 0;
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
  /// More than any placement costs.
  double total = 0;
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
  total = std::max(total, 1e-200);
  unitsPerPrice = std::ldexp(1, wholeBits - 1 - std::ilogb(total));
  for (unsigned device = 0; device < graph.numDevices; ++device)
    lanes.push_back({findFirstStarts(device)});
}

Score Cutter::toScore(double price) const {
  // Only a price that no placement pays, such as the launch of a device that
  // takes no op, can be above the total.
  double units = std::min(price * unitsPerPrice, std::ldexp(1, wholeBits));
  auto whole = int64_t(units);
  auto fraction = int64_t((units - whole) * (1 << fractionBits));
  return Score(whole) << (fractionBits + tieBits) | Score(fraction) << tieBits;
}

std::vector<unsigned> Cutter::findFirstStarts(unsigned device) const {
  uint64_t limit = graph.weightLimit[device];
  ArrayRef<uint64_t> sizes = graph.problem.weightBytes;
  std::vector<unsigned> users(limit != unlimited ? sizes.size() : 0);
  std::vector<unsigned> firstStart(order.size());
  uint64_t held = 0;
  unsigned first = 0, fitsFrom = 0;
  for (auto [position, op] : llvm::enumerate(order)) {
    if (graph.cost(op, device) == unsupported)
      first = position + 1;
    if (limit != unlimited) {
      for (unsigned weight : graph.weights[op])
        held += users[weight]++ == 0 ? sizes[weight] : 0;
      while (held > limit)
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
  Score opening = lanes[device].launch;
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
       graph.weightLimit[device] != unlimited))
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
    if (!lane.stride ||
        layer / lane.stride % (graph.partitionLimit[device] + 1))
      open.emplace_back(device, Starts());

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
      if (!starts.empty() &&
          starts.leastScore() < std::min(best.score, tooDear))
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
  // The lowest bits count the partitions, and those above sum the ops' devices.
  for (auto [device, lane] : llvm::enumerate(lanes))
    lane.launch = toScore(graph.launch(device) + lane.surcharge) + 1;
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
  size_t counts = graph.partitionLimit[device] + 1;
  if (double(numLayers) * counts * order.size() > maxCountingEntries)
    return false;
  lanes[device].stride = numLayers;
  numLayers *= counts;
  return true;
}

bool Cutter::tryToSurcharge(unsigned device) {
  double &surcharge = lanes[device].surcharge;
  if (surcharge == total)
    return false;
  surcharge =
      std::clamp(surchargeStep * surcharge, total / order.size(), total);
  return true;
}

Placement Cutter::easeSurcharges(Placement valid) {
  auto scale = [&](double factor) {
    for (Lane &lane : lanes)
      lane.surcharge *= factor;
  };
  // A bisection on the surcharges' logarithm.
  for (double power : {1.0, 0.5, 0.25, 0.125, 0.0625}) {
    double step = std::pow(surchargeStep, power);
    scale(1 / step);
    std::optional<Placement> cheaper = run();
    if (cheaper && devicesOverLimit(graph, *cheaper).empty())
      valid = std::move(*cheaper);
    else
      scale(step);
  }
  return valid;
}

} // namespace

Cuts bestCuts(const Graph &graph, ArrayRef<unsigned> order) {
  Cutter cutter(graph, order);
  bool isExact = true;
  while (std::optional<Placement> placement = cutter.run()) {
    SmallVector<unsigned> overLimit = devicesOverLimit(graph, *placement);
    if (overLimit.empty() && isExact)
      return {std::move(placement)};
    if (overLimit.empty())
      return {cutter.easeSurcharges(std::move(*placement)), false};
    for (unsigned device : overLimit) {
      if (cutter.tryToCount(device))
        continue;
      isExact = false;
      if (!cutter.tryToSurcharge(device))
        return {std::nullopt, false};
    }
  }
  return {std::nullopt, isExact};
}

} // namespace tac::solver
