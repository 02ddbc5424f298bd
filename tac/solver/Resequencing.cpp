#include "tac/solver/Resequencing.h"

#include "tac/solver/Relaxation.h"

#include <set>

namespace tac::solver {
namespace {

/// The devices of partitions, in the order in which they run.
using Sequence = std::vector<unsigned>;

constexpr unsigned numRounds = 2;

class Resequencer {
public:
  Resequencer(const Walk &walk, Incumbent &incumbent, double work)
      : walk(walk), graph(walk.graph), incumbent(incumbent), workLeft(work) {
    unsigned cpu = graph.problem.host;
    if (graph.launch(cpu) == 0 && graph.partitionLimit[cpu] == unlimited)
      filler = cpu;
  }

  void run();

private:
  Sequence incumbentSequence() const;
  /// The devices in turn, a few times over or as their limits allow.
  Sequence roomiestSequence() const;
  /// Tries the changes at one position. Returns whether any helped.
  bool tryChanges(const Sequence &sequence, unsigned position);
  bool trySequence(const Sequence &sequence);
  Placement suggestPlacement(ArrayRef<unsigned> devices);

  const Walk &walk;
  const Graph &graph;
  Incumbent &incumbent;
  double workLeft;
  /// A device that launches for nothing, and so is offered between all others
  /// and left out of sequences; or `none`.
  unsigned filler = none;
  std::set<Sequence> tried;
};

Sequence Resequencer::incumbentSequence() const {
  Sequence sequence;
  for (const Partition &partition : incumbent.placement())
    if (partition.device != filler)
      sequence.push_back(partition.device);
  return sequence;
}

Sequence Resequencer::roomiestSequence() const {
  constexpr unsigned maxTurns = 7;
  Sequence sequence;
  for (unsigned turn = 0; turn < maxTurns; ++turn)
    for (auto [device, limit] : llvm::enumerate(graph.partitionLimit))
      if (device != filler && turn < limit)
        sequence.push_back(device);
  return sequence;
}

/// Empty if these partitions cannot beat the incumbent.
Placement Resequencer::suggestPlacement(ArrayRef<unsigned> devices) {
  double workPerPass =
      (walk.links.size() + walk.size()) * (devices.size() + 4.) / 12;
  if (2 * workPerPass > workLeft) {
    workLeft = 0;
    return {};
  }
  // A change may leave a partition empty, but one that leaves two is rare.
  double launches = 0, dearest = 0;
  for (unsigned device : devices) {
    launches += graph.launch(device);
    dearest = std::max(dearest, graph.launch(device));
  }
  Relaxation relaxation(walk, devices);
  workLeft -= workPerPass;
  for (unsigned round = 0;; ++round) {
    if (relaxation.bound() + launches - dearest >= incumbent.costToBeat())
      return {};
    if (round == numRounds)
      break;
    relaxation.refine();
    workLeft -= 2 * workPerPass;
  }

  workLeft -= 2 * workPerPass;
  Placement placement;
  for (unsigned device : devices)
    placement.push_back({device});
  for (auto [op, label] : llvm::enumerate(relaxation.suggestLabels()))
    placement[label].ops.push_back(op);
  llvm::erase_if(placement, [](const Partition &p) { return p.ops.empty(); });
  return placement;
}

bool Resequencer::trySequence(const Sequence &sequence) {
  Sequence devices;
  for (unsigned device : sequence) {
    if (uint64_t(llvm::count(sequence, device)) > graph.partitionLimit[device])
      return false;
    if (filler != none)
      devices.push_back(filler);
    devices.push_back(device);
  }
  if (filler != none)
    devices.push_back(filler);
  if (devices.empty() || devices.size() > Relaxation::maxLabels ||
      !tried.insert(sequence).second)
    return false;

  Placement placement = suggestPlacement(devices);
  double before = incumbent.costToBeat();
  if (placement.empty() || totalCost(graph.problem, placement) >= before)
    return false;
  // The cut points also restore any limit on weights.
  workLeft -= walk.size() * graph.numDevices;
  incumbent.offerOrder(orderOf(placement));
  return incumbent.costToBeat() < before;
}

bool Resequencer::tryChanges(const Sequence &sequence, unsigned position) {
  auto tryChange = [&](unsigned numRemoved, unsigned added) {
    if (position + numRemoved > sequence.size())
      return false;
    Sequence changed(sequence.begin(), sequence.begin() + position);
    if (added != none)
      changed.push_back(added);
    llvm::append_range(changed,
                       llvm::drop_begin(sequence, position + numRemoved));
    return trySequence(changed);
  };
  if (trySequence(sequence) || tryChange(1, none))
    return true;
  return llvm::any_of(llvm::seq(graph.numDevices), [&](unsigned device) {
    return device != filler && (tryChange(0, device) || tryChange(1, device));
  });
}

void Resequencer::run() {
  if (!incumbent.exists())
    trySequence(roomiestSequence());
  Sequence sequence = incumbentSequence();
  for (unsigned position = 0, numFailed = 0;
       numFailed <= sequence.size() &&
       sequence.size() <= Relaxation::maxLabels && workLeft > 0 &&
       !incumbent.isProved();
       ++position) {
    if (position > sequence.size())
      position = 0;
    numFailed = tryChanges(sequence, position) ? 0 : numFailed + 1;
    sequence = incumbentSequence();
  }
}

} // namespace

void resequence(const Walk &walk, Incumbent &incumbent, double work) {
  Resequencer(walk, incumbent, work).run();
}

} // namespace tac::solver
