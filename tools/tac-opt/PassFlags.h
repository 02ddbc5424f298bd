// The side of tac-opt that behaves as MLIR's opt tools do.
#pragma once

#include "tac/passes/Model.h"
#include "tac/passes/Passes.h"

#include "mlir/Tools/mlir-opt/MlirOptMain.h"

namespace tac {

class PassFlags {
public:
  /// Registers the passes and MLIR's flags, so it comes before they are parsed.
  explicit PassFlags(const PassEnvironment &environment);

  bool namePasses() const;
  /// Whether a flag was given that only MLIR's driver follows.
  bool needDriver() const;
  /// Prints the passes or the dialects, if that was asked for.
  bool listIfAsked();

  /// Runs the named passes on text or bytecode with MLIR's driver, or else the
  /// default pipeline if `target` is set. Diagnostics are printed.
  Error drive(std::unique_ptr<llvm::MemoryBuffer> input, Format format,
              const std::shared_ptr<const Target> &target,
              const PlanCallback &onPlan, raw_ostream &out);
  /// Runs the named passes on a model.
  Error run(Model &model, StringRef name) const;

private:
  mlir::DialectRegistry registry;
};

} // namespace tac
