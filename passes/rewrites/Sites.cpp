#include "tac/passes/rewrites/Sites.h"

#include "llvm/ADT/MapVector.h"

namespace tac {
namespace {

/// What the ops of one site come to on one device.
struct Total {
  unsigned refused = 0;
  double cost = 0;

  void add(double opCost) {
    if (opCost == solver::unsupported)
      ++refused;
    else
      cost += opCost;
  }
  bool isWorseThan(const Total &other) const {
    return refused != other.refused ? refused > other.refused
                                    : cost > other.cost * (1 + 1e-9);
  }
};

struct Tally {
  Site site;
  SmallVector<Total, 4> before, after;
};

void add(SmallVectorImpl<Total> &totals, const solver::Op &op) {
  for (auto [total, cost] : llvm::zip(totals, op.cost))
    total.add(cost);
}

bool losesDevice(const solver::Op &before, const solver::Op &after) {
  return !llvm::equal(before.cost, after.cost, [](double was, double is) {
    return was == solver::unsupported || is != solver::unsupported;
  });
}

class Judge {
public:
  Judge(FuncOp original, const PlannedFunction &before, const EditedCopy &copy,
        const PlannedFunction &after)
      : before(before), after(after), copy(copy) {
    for (auto [position, op] : llvm::enumerate(original.front()))
      originalPositions[&op] = position;
    placed.resize(originalPositions.size());
  }

  std::vector<Site> run() {
    SmallVector<Total, 4> nothing(before.plan.problem.devices.size());
    for (EditedCopy::Edit edit : copy.edits) {
      Site &site = tallies
                       .insert({copy.sites.findLeader(edit.position),
                                Tally{{}, nothing, nothing}})
                       .first->second.site;
      site.positions.push_back(edit.position);
      site.patterns |= 1U << edit.pattern;
    }
    addOldOps();
    for (const solver::Partition &partition : after.plan.solution.placement)
      for (unsigned op : partition.ops)
        addNewOp(op, partition.device);
    std::vector<Site> sites;
    for (Tally &tally : llvm::make_second_range(tallies))
      sites.push_back(conclude(tally));
    return sites;
  }

private:
  Tally *tallyAt(unsigned position) {
    auto *found = tallies.find(copy.sites.findLeader(position));
    return found == tallies.end() ? nullptr : &found->second;
  }

  void addOldOps() {
    for (auto [index, op] : llvm::enumerate(before.ops)) {
      unsigned position = originalPositions.at(op);
      placed[position] = index;
      if (Tally *tally = tallyAt(position))
        add(tally->before, before.plan.problem.ops[index]);
    }
  }

  void addNewOp(unsigned index, unsigned device) {
    const solver::Op &priced = after.plan.problem.ops[index];
    unsigned position = copy.positions.at(after.ops[index]);
    if (Tally *tally = tallyAt(position)) {
      add(tally->after, priced);
      tally->site.leavesHost |= device != after.plan.problem.host;
      return;
    }
    // A device may refuse an op whose operand has become a constant, say.
    std::optional<unsigned> old = placed[position];
    if (old && losesDevice(before.plan.problem.ops[*old], priced))
      for (Value operand : before.ops[*old]->getOperands())
        if (Operation *producer = operand.getDefiningOp())
          if (Tally *tally = tallyAt(originalPositions.at(producer)))
            tally->site.isSafe = false;
  }

  Site conclude(Tally &tally) const {
    Site &site = tally.site;
    unsigned host = before.plan.problem.host;
    site.isCheaperOnHost = tally.before[host].isWorseThan(tally.after[host]);
    site.isSafe &= site.isCheaperOnHost;
    for (auto [was, is] : llvm::zip(tally.before, tally.after))
      site.isSafe &= !is.isWorseThan(was);
    site.likeness = llvm::hash_combine(
        site.patterns, site.leavesHost, site.positions.size(),
        std::bit_cast<uint64_t>(tally.before[host].cost));
    return std::move(site);
  }

  const PlannedFunction &before, &after;
  const EditedCopy &copy;
  llvm::DenseMap<Operation *, unsigned> originalPositions;
  /// For each position, the op's index in the old plan.
  std::vector<std::optional<unsigned>> placed;
  llvm::MapVector<unsigned, Tally> tallies;
};

} // namespace

std::vector<Site> judgeSites(FuncOp original, const PlannedFunction &before,
                             const EditedCopy &copy,
                             const PlannedFunction &after) {
  return Judge(original, before, copy, after).run();
}

} // namespace tac
