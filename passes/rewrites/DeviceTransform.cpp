#include "tac/passes/rewrites/DeviceTransform.h"

#include "tac/dialect/Constants.h"
#include "tac/passes/rewrites/Catalog.h"
#include "tac/passes/rewrites/Substitution.h"

namespace tac {
namespace {

using Names = SmallVector<StringRef, 8>;

Names listFor(StringRef device, bool keepFiniteResults) {
  if (device == "GPU")
    return {"pack-to-concat", "split-to-slices",
            "sub-to-add",     "fully-connected-to-conv",
            "zero-bias",      "slice-to-4d",
            "concat-to-4d",   "expand-squared-difference"};
  if (device != "NNAPI")
    return {};
  Names names = {"expand-squared-difference", "pack-to-concat", "mean-to-pool"};
  if (!keepFiniteResults)
    names.append({"requantize-after-mean", "quantized-mean-to-pool"});
  return names;
}

class Transformer {
public:
  Transformer(FuncOp function, Names names)
      : catalog(builtinRewrites()), shapes(function), forOps(names),
        forPieces(std::move(names)) {
    forPieces.append({"neg-to-mul", "square-to-mul"});
  }

  void transform(Operation *op) { transform(op, forOps); }

private:
  /// No rewrite on the lists leads back to the op that it started from.
  void transform(Operation *op, ArrayRef<StringRef> names) {
    // In text the types are the contract, and in a file they may be stale.
    const Shapes &known = tfl::originOf(op).inFile() ? shapes : declared;
    for (StringRef name : names) {
      const Rewrite &rewrite = *llvm::find_if(
          catalog, [&](const Rewrite &known) { return known.name == name; });
      if (!llvm::is_contained(rewrite.roots, tfl::kindOf(op)) ||
          !isRewritable(op, known))
        continue;
      Substitution substitution(op, rewrite, shapes);
      if (!substitution)
        continue;
      for (Operation *piece : substitution.pieces())
        transform(piece, forPieces);
      substitution.simplify();
      substitution.keep();
      return;
    }
  }

  std::vector<Rewrite> catalog;
  Shapes shapes, declared;
  Names forOps, forPieces;
};

void eraseDeadOps(Block &body) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(body)))
    if (&op != &body.back() && op.use_empty() && !tfl::hasSideEffects(&op) &&
        !tfl::isOpaque(&op) && tfl::kindOf(&op) != tfl::OpKind::Custom)
      op.erase();
}

void hoistConstants(Block &body) {
  llvm::DenseMap<std::tuple<const void *, Type, Attribute>, Value> seen;
  Operation *last = nullptr;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    if (!tfl::isConstantOp(&op) || tfl::isVariable(op.getResult(0)))
      continue;
    Value value = op.getResult(0);
    auto [first, isNew] =
        seen.try_emplace({op.getName().getAsOpaquePointer(), value.getType(),
                          op.getAttrDictionary()},
                         value);
    // Each output keeps a tensor of its own.
    if (!isNew && !tfl::isOpaque(&op) &&
        !llvm::is_contained(op.getUsers(), &body.back())) {
      value.replaceAllUsesWith(first->second);
      op.erase();
      continue;
    }
    Operation *next = last ? last->getNextNode() : &body.front();
    if (next != &op)
      op.moveBefore(next);
    last = &op;
  }
}

} // namespace

void applyDeviceTransform(FuncOp function, StringRef device,
                          bool keepFiniteResults) {
  if (function.isExternal())
    return;
  Transformer transformer(function, listFor(device, keepFiniteResults));
  function.getBody().walk([&](Operation *op) { transformer.transform(op); });
  eraseDeadOps(function.front());
  hoistConstants(function.front());
}

} // namespace tac
