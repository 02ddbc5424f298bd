// How often each loop of a module is taken to run.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

class LoopTrips {
public:
  /// Reads the loops' counters, unless the user has `given` a count for all.
  /// Planning moves the counters into partitions, so this must come first.
  LoopTrips(ArrayRef<FuncOp> functions, std::optional<uint64_t> given);

  /// Also for a copy of one of the loops.
  uint64_t of(Operation *loop) const;

  /// A sentence on the counts that are assumed; empty if none is.
  std::string assumption() const;

private:
  using Functions = std::pair<Attribute, Attribute>;
  static Functions functionsOf(Operation *loop);

  uint64_t assumed;
  /// By condition and body. Nothing where the count is not known, or differs
  /// between loops that share them.
  llvm::DenseMap<Functions, std::optional<uint64_t>> counts;
};

} // namespace tac
