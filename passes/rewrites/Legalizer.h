// Rewrites of one op, offered to the solver as one more priced option.
#pragma once

#include "tac/passes/planning/OpPricer.h"

#include "llvm/ADT/DenseSet.h"

namespace tac {

class Substitution;

struct RewrittenOp {
  /// The rewrite or, joined by "+", those that it takes.
  std::string names;
  /// Of all the ops that take its place.
  double cost = 0;
};

/// Finds the cheapest way to make a refused op fit a device, rewriting the new
/// ops in turn if they do not. Use one for all the ops of a function.
class Legalizer {
public:
  explicit Legalizer(OpPricer &pricer) : pricer(pricer) {}

  /// How the op could run on the device; nothing if it cannot. The IR is as it
  /// was afterwards.
  std::optional<RewrittenOp> price(Operation *op, unsigned device);

  /// Replaces the op as `price` found. Returns the ops that took its place, in
  /// order and without constants.
  Expected<SmallVector<Operation *>> apply(Operation *op, unsigned device);

private:
  using Rewrites = SmallVector<const Rewrite *, 4>;
  struct Choice {
    /// The first is the op's own.
    Rewrites used;
    double cost = 0;
  };

  std::optional<Choice> cheapest(Operation *op, unsigned device);
  std::optional<Choice> complete(Substitution &substitution,
                                 const Rewrite &rewrite, unsigned device);
  void shareConstants(ArrayRef<Operation *> pieces);

  OpPricer &pricer;
  /// The rewrites whose new ops are being looked at, outermost first.
  Rewrites open;
  /// The forms of op that no rewrite helps, as hashes.
  llvm::DenseSet<size_t> hopeless;
  llvm::DenseMap<std::pair<Type, Attribute>, Value> constants;
};

} // namespace tac
