#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Types.h"
#include "tac/passes/transforms/TacPass.h"

namespace tac {
namespace {

struct FoldConstantsPass : TacPass<FoldConstantsPass, ModuleOp> {
  static constexpr StringLiteral flag = "tfl-fold-constants-to-subgraph";
  static constexpr StringLiteral summary =
      "Copy constants into the functions that they are passed to";

  FoldConstantsPass() = default;
  FoldConstantsPass(const FoldConstantsPass &other) : TacPass(other) {}

  /// The constant that every caller passes there, if it is of a kind to fold.
  Operation *sharedConstant(ArrayRef<Operation *> callers,
                            unsigned position) const {
    Value value = callers.front()->getOperand(position);
    tfl::ElementType element = tfl::elementTypeOf(value.getType());
    Operation *op = value.getDefiningOp();
    bool wanted = foldAll || element == tfl::ElementType::Int32 ||
                  element == tfl::ElementType::Int64;
    bool shared = llvm::all_of(callers, [&](Operation *call) {
      return call->getOperand(position) == value;
    });
    return wanted && shared && op && tfl::isConstantOp(op) &&
                   !tfl::isVariable(value)
               ? op
               : nullptr;
  }

  Error run(ModuleOp module) {
    llvm::DenseMap<StringAttr, SmallVector<Operation *, 1>> callers;
    module.walk([&](Operation *op) {
      for (StringAttr name : tfl::calleesOf(op))
        callers[name].push_back(op);
    });
    for (FuncOp function : functionsIn(module)) {
      ArrayRef<Operation *> calls = callers[function.getSymNameAttr()];
      if (calls.empty() || function->getParentOp() != module ||
          !llvm::all_of(calls, [&](Operation *op) {
            return isa<CallOp>(op) &&
                   op->getNumOperands() == function.getNumArguments();
          }))
        continue;
      for (mlir::BlockArgument argument : function.getArguments())
        if (Operation *constant =
                sharedConstant(calls, argument.getArgNumber());
            constant && !argument.use_empty())
          argument.replaceAllUsesWith(OpBuilder::atBlockBegin(&function.front())
                                          .clone(*constant)
                                          ->getResult(0));
    }
    return Error::success();
  }

  Option<bool> foldAll{
      *this, "fold-all-constants",
      llvm::cl::desc("Not only those of 32- and 64-bit integers")};
};

} // namespace

std::unique_ptr<mlir::Pass> createFoldConstantsPass() {
  return std::make_unique<FoldConstantsPass>();
}

} // namespace tac
