#include "tac/passes/Passes.h"

#include "tac/dialect/ControlFlow.h"
#include "tac/dialect/Diagnostics.h"
#include "tac/passes/planning/PlanModule.h"
#include "tac/passes/transforms/Raise.h"
#include "tac/passes/transforms/TacPass.h"

#include "mlir/Pass/PassRegistry.h"
#include "mlir/Transforms/Passes.h"

namespace tac {
namespace {

struct PlanPass : TacPass<PlanPass, ModuleOp> {
  using TargetSource = std::function<Expected<std::shared_ptr<const Target>>()>;
  static constexpr StringLiteral flag = "tac-plan";
  static constexpr StringLiteral summary =
      "Find the cheapest plan; reorder, rewrite and tag the ops";

  PlanPass(TargetSource target, PlanCallback onPlan)
      : target(std::move(target)), onPlan(std::move(onPlan)) {}

  Error run(ModuleOp module) {
    TAC_ASSIGN(std::shared_ptr<const Target> loaded, target());
    TAC_ASSIGN(Plan plan, planModule(module, *loaded));
    if (onPlan)
      onPlan(plan);
    return Error::success();
  }

  TargetSource target;
  PlanCallback onPlan;
};

struct RaisePlanPass : TacPass<RaisePlanPass, ModuleOp> {
  static constexpr StringLiteral flag = "tac-raise-plan";
  static constexpr StringLiteral summary =
      "Raise each partition that tac-plan tagged into a function";

  Error run(ModuleOp module) {
    raisePlannedPartitions(module);
    tfl::restoreRegions(module);
    return Error::success();
  }
};

} // namespace

void addPartitionPipeline(mlir::OpPassManager &passes,
                          std::shared_ptr<const Target> target,
                          PlanCallback onPlan) {
  passes.addPass(std::make_unique<PlanPass>(
      [target = std::move(target)] { return target; }, std::move(onPlan)));
  passes.addPass(std::make_unique<RaisePlanPass>());
}

void addStagedPipeline(mlir::OpPassManager &passes,
                       const PassEnvironment &environment) {
  passes.addPass(createTargetAnnotationPass(environment));
  passes.addPass(createRaiseTargetSubgraphsPass());
  passes.addPass(createFoldConstantsPass());
  passes.addPass(createAlternativeSubgraphPass(environment));
  passes.addPass(createComputeCostPass(environment));
  passes.addPass(createPickSubgraphsPass(environment));
}

Expected<std::vector<std::string>> runPasses(mlir::PassManager &passes,
                                             ModuleOp module, StringRef name) {
  Diagnostics diagnostics(*module.getContext(), name);
  if (mlir::failed(passes.run(module)))
    return diagnostics.takeError();
  return std::move(diagnostics.notes);
}

void registerPasses(const PassEnvironment &environment) {
  mlir::registerInlinerPass();
  mlir::registerCanonicalizerPass();
  mlir::registerCSEPass();
  mlir::registerSymbolDCEPass();
  for (auto *create : {createFilterPass, createRaiseTargetSubgraphsPass,
                       createFoldConstantsPass})
    mlir::registerPass(create);
  for (auto *create :
       {createTargetAnnotationPass, createAlternativeSubgraphPass,
        createComputeCostPass, createOpCostPass, createPickSubgraphsPass})
    mlir::registerPass([=] { return create(environment); });
  for (StringRef device : {"GPU", "NNAPI"})
    mlir::registerPass(
        [=] { return createDeviceTransformPass(environment, device); });
  mlir::registerPass([=] {
    return std::make_unique<PlanPass>([=] { return loadTarget(environment); },
                                      nullptr);
  });
  mlir::registerPass([] { return std::make_unique<RaisePlanPass>(); });
}

} // namespace tac
