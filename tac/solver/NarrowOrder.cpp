#include "tac/solver/NarrowOrder.h"

namespace tac::solver {
namespace {

class Scheduler {
public:
  Scheduler(const Graph &graph, const Spine &spine, Branch first);

  std::vector<unsigned> run();

private:
  struct Progress {
    /// The longest chain of ops that ends in this one.
    unsigned depth = 0;
    /// Counts for more than depth.
    unsigned urgency = 0;
    unsigned predecessorsLeft = 0;
    /// Live tensors that running the op now would add, less those it would end.
    int growth = 0;
    bool isDone = false;
  };

  /// Stacks `ops` so that the most urgent, then the deepest, then the earliest,
  /// is on top.
  void push(ArrayRef<unsigned> ops);
  void runWithFollowers(unsigned first);
  void release(unsigned tensor);
  void queueIfHarmless(unsigned op);

  const Graph &graph;
  Lists successors;
  std::vector<Progress> progress;
  std::vector<unsigned> readersLeft;
  std::vector<unsigned> stack, harmless, order;
};

Scheduler::Scheduler(const Graph &graph, const Spine &spine, Branch first)
    : graph(graph), successors(graph.predecessors.transposed(graph.numOps)),
      progress(graph.numOps), readersLeft(graph.readers.size()) {
  for (unsigned op = 0; op < graph.numOps; ++op) {
    if (first == Branch::Earliest && spine.behind[op] > 0)
      progress[op].urgency = none - spine.behind[op];
    progress[op].predecessorsLeft = graph.predecessors[op].size();
    for (unsigned earlier : graph.predecessors[op])
      progress[op].depth =
          std::max(progress[op].depth, progress[earlier].depth + 1);
  }
  for (auto [tensor, producer] : llvm::enumerate(graph.producer)) {
    ArrayRef<unsigned> readers = graph.readers[tensor];
    readersLeft[tensor] = readers.size();
    if (producer == none || readers.empty())
      continue;
    ++progress[producer].growth;
    if (readers.size() == 1)
      --progress[readers[0]].growth;
  }
}

void Scheduler::push(ArrayRef<unsigned> ops) {
  size_t begin = stack.size();
  for (unsigned op : ops)
    if (!progress[op].isDone)
      stack.push_back(op);
  std::sort(stack.begin() + begin, stack.end(), [&](unsigned a, unsigned b) {
    return std::tie(progress[a].urgency, progress[a].depth, b) <
           std::tie(progress[b].urgency, progress[b].depth, a);
  });
}

void Scheduler::queueIfHarmless(unsigned op) {
  if (!progress[op].predecessorsLeft && progress[op].growth <= 0)
    harmless.push_back(op);
}

void Scheduler::release(unsigned tensor) {
  if (--readersLeft[tensor] != 1)
    return;
  for (unsigned reader : graph.readers[tensor])
    if (!progress[reader].isDone) {
      --progress[reader].growth;
      queueIfHarmless(reader);
    }
}

void Scheduler::runWithFollowers(unsigned first) {
  harmless = {first};
  // First in, first out, so that a short side branch does not wait for the end
  // of a long one.
  for (size_t next = 0; next < harmless.size(); ++next) {
    unsigned op = harmless[next];
    if (std::exchange(progress[op].isDone, true))
      continue;
    order.push_back(op);
    for (unsigned tensor : graph.inputs[op])
      release(tensor);
    for (unsigned later : successors[op]) {
      --progress[later].predecessorsLeft;
      queueIfHarmless(later);
    }
  }
}

std::vector<unsigned> Scheduler::run() {
  std::vector<unsigned> sinks;
  for (unsigned op = 0; op < graph.numOps; ++op)
    if (successors[op].empty())
      sinks.push_back(op);
  order.reserve(graph.numOps);
  push(sinks);
  while (!stack.empty()) {
    unsigned op = stack.back();
    if (progress[op].isDone)
      stack.pop_back();
    else if (progress[op].predecessorsLeft)
      push(graph.predecessors[op]);
    else
      runWithFollowers(op);
  }
  return std::move(order);
}

} // namespace

std::vector<unsigned> narrowOrder(const Graph &graph, const Spine &spine,
                                  Branch first) {
  return Scheduler(graph, spine, first).run();
}

} // namespace tac::solver
