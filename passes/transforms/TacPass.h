// What our passes share.
#pragma once

#include "tac/dialect/Dialect.h"
#include "tac/passes/Passes.h"

namespace tac {

/// `Derived` gives `flag`, `summary` and `Error run(...)`. Without `Root`, the
/// pass runs on a module or on a function.
template <typename Derived, typename Root = void>
class TacPass : public mlir::PassWrapper<Derived, mlir::OperationPass<Root>> {
public:
  explicit TacPass(PassEnvironment environment = {}) // NOLINT(bugprone-crtp-*)
      : environment(std::move(environment)) {}

  /// MLIR cannot name a type in an anonymous namespace by itself.
  static mlir::TypeID resolveTypeID() {
    static mlir::SelfOwningTypeID id;
    return id;
  }

  StringRef getArgument() const override { return Derived::flag; }
  StringRef getName() const override { return this->getArgument(); }
  StringRef getDescription() const override { return Derived::summary; }
  void getDependentDialects(mlir::DialectRegistry &registry) const override {
    tfl::registerDialects(registry);
  }

  void runOnOperation() override {
    auto root = this->getOperation();
    if (Error error = static_cast<Derived *>(this)->run(root)) {
      mlir::emitError(root->getLoc(), llvm::toString(std::move(error)));
      this->signalPassFailure();
    }
  }

protected:
  PassEnvironment environment;
};

/// The target with `devices`, or if that is empty with the environment's.
Expected<std::shared_ptr<const Target>>
loadTarget(const PassEnvironment &environment,
           ArrayRef<std::string> devices = {});

/// The target with all of the profile's devices, for IR that names its own.
Expected<std::shared_ptr<const Target>>
loadWholeTarget(const PassEnvironment &environment);

/// `root` if it is a function with a body, or else those directly in it.
SmallVector<FuncOp> functionsIn(Operation *root);

} // namespace tac
