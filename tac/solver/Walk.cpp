#include "tac/solver/Walk.h"

namespace tac::solver {
namespace {

/// The cost of giving each op a partition of its own.
double costApart(const Graph &graph) {
  double total = 0;
  for (unsigned op = 0; op < graph.numOps; ++op) {
    double least = unsupported;
    for (unsigned device = 0; device < graph.numDevices; ++device) {
      double cost = graph.launch(device) + graph.cost(op, device);
      for (unsigned tensor : graph.inputs[op])
        cost += graph.upload(tensor, device);
      for (unsigned tensor : graph.problem.ops[op].outputs)
        cost += graph.download(tensor, device);
      least = std::min(least, cost);
    }
    total += least;
  }
  return total;
}

} // namespace

/// Shares the tensors' prices out among links.
///
/// Readers that depend on each other form a chain, along which each change of
/// device is an upload of its own. Separate chains may share a partition, so
/// they share one upload. They share the download too.
class Linker {
public:
  explicit Linker(Walk &walk) : walk(walk), graph(walk.graph) {}

  void run();

private:
  /// One op's reading of one tensor.
  struct Reading {
    /// The reader before it in its chain.
    unsigned previous = none;
    bool isLast = true;
  };
  struct Draft {
    Link link;
    double downloadShare = 0;
    double uploadShare = 0;
  };

  void findRecentAncestors();
  bool dependsOn(unsigned later, unsigned earlier) const;
  void findChains();
  void draftReading(unsigned step, unsigned tensor, Reading reading);
  Draft &draftFrom(unsigned from, unsigned step);
  void addStep(unsigned step);
  void addPrices(unsigned tensor, Prices Tensor::*way, double share);

  Walk &walk;
  const Graph &graph;
  /// By step: bit `i` is set if it depends on the step `i + 1` before it.
  std::vector<uint64_t> recentAncestors;
  /// By tensor.
  std::vector<unsigned> numChains, firstReader;
  /// By step, then by input.
  std::vector<Reading> readings;
  size_t numReadingsDone = 0;
  SmallVector<Draft> drafts;
};

void Linker::findRecentAncestors() {
  recentAncestors.assign(walk.size(), 0);
  for (unsigned step = 0; step < walk.size(); ++step)
    for (unsigned op : graph.predecessors[walk.order[step]]) {
      unsigned earlier = walk.stepOf[op];
      if (unsigned gap = step - earlier - 1; gap < 64)
        recentAncestors[step] |= (recentAncestors[earlier] << 1 | 1) << gap;
    }
}

/// May miss a long dependency that avoids the spine, which only weakens links.
bool Linker::dependsOn(unsigned later, unsigned earlier) const {
  unsigned gap = later - earlier - 1;
  return walk.spine.joins(walk.order[earlier], walk.order[later]) ||
         (gap < 64 && recentAncestors[later] >> gap & 1);
}

void Linker::findChains() {
  // Trying every chain of a tensor would take quadratic time on a wide fan.
  constexpr unsigned chainsTried = 4;
  struct Tail {
    unsigned step;
    unsigned reading;
  };
  std::vector<std::array<Tail, chainsTried>> tails(graph.readers.size());
  numChains.assign(graph.readers.size(), 0);
  firstReader.assign(graph.readers.size(), none);
  for (unsigned step = 0; step < walk.size(); ++step)
    for (unsigned tensor : graph.inputs[walk.order[step]]) {
      firstReader[tensor] = std::min(firstReader[tensor], step);
      llvm::MutableArrayRef<Tail> open(
          tails[tensor].data(), std::min(numChains[tensor], chainsTried));
      Tail *tail = llvm::find_if(
          open, [&](const Tail &tail) { return dependsOn(step, tail.step); });
      Reading reading;
      if (tail == open.end()) {
        tail = &tails[tensor][numChains[tensor]++ % chainsTried];
      } else {
        reading.previous = tail->step;
        readings[tail->reading].isLast = false;
      }
      *tail = {step, unsigned(readings.size())};
      readings.push_back(reading);
    }
}

void Linker::draftReading(unsigned step, unsigned tensor, Reading reading) {
  unsigned producer = graph.producer[tensor];
  double chains = numChains[tensor];
  bool paysDownload = reading.isLast && producer != none &&
                      !graph.problem.tensors[tensor].isOutput;
  double downloadShare = paysDownload ? 1 / chains : 0;
  if (reading.previous != none) {
    drafts.push_back(
        {{reading.previous, step, tensor}, 0, chains == 1 ? 1. : 0});
    if (paysDownload)
      drafts.push_back({{walk.stepOf[producer], step, tensor}, downloadShare});
  } else if (producer != none) {
    drafts.push_back(
        {{walk.stepOf[producer], step, tensor}, downloadShare, 1 / chains});
  } else if (firstReader[tensor] != step) {
    // A graph input's first reader pays in full, and stands in for a producer.
    drafts.push_back(
        {{firstReader[tensor], step, tensor, false}, 0, 1 / (chains - 1)});
  }
}

/// A draft for the dependency of `step` on `from`.
Linker::Draft &Linker::draftFrom(unsigned from, unsigned step) {
  for (Draft &draft : drafts)
    if (draft.link.from == from && draft.link.isDependency)
      return draft;
  return drafts.emplace_back(Draft{{from, step}});
}

void Linker::addStep(unsigned step) {
  unsigned op = walk.order[step];
  llvm::append_range(walk.stepPrices, graph.costs(op));
  auto payAlways = [&](const Prices &prices) {
    for (auto [device, price] : llvm::enumerate(prices))
      walk.stepPrices[size_t(step) * graph.numDevices + device] += price;
  };
  for (unsigned tensor : graph.problem.ops[op].outputs)
    if (graph.problem.tensors[tensor].isOutput)
      payAlways(graph.problem.tensors[tensor].download);

  drafts.clear();
  for (unsigned tensor : graph.inputs[op]) {
    if (graph.producer[tensor] == none && firstReader[tensor] == step)
      payAlways(graph.problem.tensors[tensor].upload);
    draftReading(step, tensor, readings[numReadingsDone++]);
  }
  for (unsigned earlier : graph.problem.ops[op].after)
    drafts.push_back({{walk.stepOf[earlier], step}});
  if (unsigned behind = walk.spine.behind[op];
      behind > 1 && walk.spine.ops[behind - 1] == op)
    draftFrom(walk.stepOf[walk.spine.ops[behind - 2]], step).link.isSpine =
        true;

  if (drafts.size() > 1)
    llvm::sort(drafts, [](const Draft &a, const Draft &b) {
      return std::tie(a.link.from, a.link.tensor, a.link.isSpine) <
             std::tie(b.link.from, b.link.tensor, b.link.isSpine);
    });
  for (const Draft &draft : drafts) {
    walk.links.push_back(draft.link);
    addPrices(draft.link.tensor, &Tensor::download, draft.downloadShare);
    addPrices(draft.link.tensor, &Tensor::upload, draft.uploadShare);
  }
  walk.firstLink.push_back(walk.links.size());
}

void Linker::addPrices(unsigned tensor, Prices Tensor::*way, double share) {
  if (share == 0) {
    walk.linkPrices.resize(walk.linkPrices.size() + graph.numDevices);
    return;
  }
  for (double price : graph.problem.tensors[tensor].*way)
    walk.linkPrices.push_back(share * std::min(price, walk.ceiling));
}

void Linker::run() {
  findRecentAncestors();
  findChains();
  walk.firstLink = {0};
  walk.links.reserve(readings.size());
  walk.linkPrices.reserve(3 * readings.size() * graph.numDevices);
  walk.stepPrices.reserve(size_t(walk.size()) * graph.numDevices);
  for (unsigned step = 0; step < walk.size(); ++step)
    addStep(step);
}

Walk::Walk(const Graph &graph, const Spine &spine, std::vector<unsigned> ops)
    : graph(graph), spine(spine), order(std::move(ops)), stepOf(order.size()),
      ceiling(1024 * costApart(graph)) {
  for (auto [step, op] : llvm::enumerate(order))
    stepOf[op] = step;
  Linker(*this).run();

  Lists origins;
  for (const Link &link : links) {
    origins.add(link.from);
    origins.endList();
  }
  linksFrom = origins.transposed(size());
}

} // namespace tac::solver
