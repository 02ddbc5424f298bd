#include "tac/passes/HiddenCallees.h"

#include "tac/dialect/Functions.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

namespace tac {
namespace {

constexpr StringLiteral calleesAttr = "tac.callees";

struct CalleeMarker : mlir::PassInstrumentation {
  static bool erasesFunctions(mlir::Pass *pass) {
    return pass->getArgument() == "inline" ||
           pass->getArgument() == "symbol-dce";
  }

  void runBeforePass(mlir::Pass *pass, Operation *root) override {
    if (!erasesFunctions(pass))
      return;
    root->walk([](Operation *op) {
      if (op->isRegistered() && tfl::kindOf(op) != tfl::OpKind::CallOnce)
        return;
      SmallVector<Attribute> symbols;
      for (StringAttr name : tfl::calleesOf(op))
        symbols.push_back(mlir::FlatSymbolRefAttr::get(name));
      if (!symbols.empty())
        op->setDiscardableAttr(calleesAttr,
                               mlir::Builder(op).getArrayAttr(symbols));
    });
  }

  void runAfterPass(mlir::Pass *pass, Operation *root) override {
    if (erasesFunctions(pass))
      root->walk([](Operation *op) { op->removeDiscardableAttr(calleesAttr); });
  }
};

} // namespace

void protectHiddenCallees(mlir::PassManager &passes) {
  passes.addInstrumentation(std::make_unique<CalleeMarker>());
}

} // namespace tac
