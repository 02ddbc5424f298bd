// The passes, for a pass manager or an opt tool.
#pragma once

#include "tac/passes/Target.h"
#include "tac/plan/Plan.h"

#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"

namespace tac {

/// Where passes get what their own options do not say.
struct PassEnvironment {
  /// Asked when a pass runs, so that a tool can parse its flags first.
  std::function<Expected<Options>()> options = [] { return Options(); };
  /// Whether passes may, unless told otherwise, do what changes results.
  std::function<bool()> mayChangeResults = [] { return true; };
};

using PlanCallback = std::function<void(const Plan &)>;

/// The default pipeline: plans the module, gives the plan to `onPlan` if that
/// is set, and raises each partition into a function.
void addPartitionPipeline(mlir::OpPassManager &passes,
                          std::shared_ptr<const Target> target,
                          PlanCallback onPlan = nullptr);

/// TensorFlow TAC's stages, from annotation to picking. Unlike the default
/// pipeline, it may run a quantised function in float.
void addStagedPipeline(mlir::OpPassManager &passes,
                       const PassEnvironment &environment);

std::unique_ptr<mlir::Pass> createFilterPass();
std::unique_ptr<mlir::Pass>
createTargetAnnotationPass(PassEnvironment environment);
std::unique_ptr<mlir::Pass> createRaiseTargetSubgraphsPass();
std::unique_ptr<mlir::Pass> createFoldConstantsPass();
std::unique_ptr<mlir::Pass>
createAlternativeSubgraphPass(PassEnvironment environment);
std::unique_ptr<mlir::Pass> createComputeCostPass(PassEnvironment environment);
std::unique_ptr<mlir::Pass> createOpCostPass(PassEnvironment environment);
std::unique_ptr<mlir::Pass>
createPickSubgraphsPass(PassEnvironment environment);
/// `device` is "GPU" or "NNAPI".
std::unique_ptr<mlir::Pass>
createDeviceTransformPass(PassEnvironment environment, StringRef device);

/// Runs the passes on the module, called `name` in messages. Returns their
/// remarks and warnings.
Expected<std::vector<std::string>> runPasses(mlir::PassManager &passes,
                                             ModuleOp module, StringRef name);

/// Registers them all under their flags, with MLIR's inliner, canonicaliser,
/// CSE and symbol DCE. This fills MLIR's global registry, so it is for
/// programs.
void registerPasses(const PassEnvironment &environment);

} // namespace tac
