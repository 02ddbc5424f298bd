#include "tac/passes/planning/LoopTrips.h"

#include "tac/dialect/Functions.h"
#include "tac/dialect/TripCount.h"
#include "tac/support/Text.h"

namespace tac {

constexpr uint64_t usualTrips = 10;

LoopTrips::Functions LoopTrips::functionsOf(Operation *loop) {
  SmallVector<StringAttr> names = tfl::calleesOf(loop);
  return names.size() == 2 ? Functions(names[0], names[1]) : Functions();
}

LoopTrips::LoopTrips(ArrayRef<FuncOp> functions, std::optional<uint64_t> given)
    : assumed(given.value_or(usualTrips)) {
  if (functions.size() == 1)
    return;
  llvm::DenseMap<Attribute, FuncOp> byName;
  for (FuncOp function : functions)
    byName[function.getSymNameAttr()] = function;
  for (FuncOp function : functions) {
    std::optional<Shapes> shapes;
    for (Operation &op : function.getOps()) {
      if (!tfl::isLoop(&op))
        continue;
      auto [condition, body] = functionsOf(&op);
      std::optional<uint64_t> count;
      if (!given && tfl::infoOf(&op))
        count = countTrips(&op, byName.lookup(condition), byName.lookup(body),
                           shapes ? *shapes : shapes.emplace(function));
      auto entry = counts.try_emplace({condition, body}, count).first;
      if (entry->second != count)
        entry->second.reset();
    }
  }
}

uint64_t LoopTrips::of(Operation *loop) const {
  return counts.lookup(functionsOf(loop)).value_or(assumed);
}

std::string LoopTrips::assumption() const {
  size_t known = llvm::count_if(llvm::make_second_range(counts),
                                [](auto count) { return count.has_value(); });
  if (known == counts.size())
    return {};
  return (known ? "Loops without a counter" : "Loops") +
         (" are priced at " + counted(assumed, "trip")) +
         ", which --trip-count replaces";
}

} // namespace tac
