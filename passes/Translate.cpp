#include "tac/passes/Translate.h"

#include "tac/dialect/ControlFlow.h"
#include "tac/passes/Passes.h"
#include "tac/passes/RuntimeMetadata.h"
#include "tac/passes/planning/PlanModule.h"

namespace tac {

Expected<Translation> translate(Model &model, const Options &options,
                                const TranslateOptions &how) {
  if (how.runtimeMetadata && how.format != Format::Tflite)
    return makeError(
        "runtime metadata goes with a .tflite file, not with MLIR");
  TAC_ASSIGN(auto target, Target::create(options));
  PassEnvironment environment{[&] { return options; },
                              [&] { return how.floatView; }};
  bool keepsFunctions = !how.inlineSubgraphs && how.format != Format::Tflite;
  ModuleOp module = model.module();
  mlir::PassManager passes(module.getContext());
  if (how.floatView) {
    addStagedPipeline(passes, environment);
  } else if (keepsFunctions) {
    addPartitionPipeline(passes, target);
    passes.addPass(createAlternativeSubgraphPass(environment));
    passes.addPass(createComputeCostPass(environment));
  } else {
    TAC_TRY(planModule(module, *target).takeError());
  }

  Translation result;
  if (!passes.empty()) {
    TAC_ASSIGN(result.notes, runPasses(passes, module, ""));
    if (!keepsFunctions)
      TAC_TRY(tfl::flattenControlFlow(module));
  }
  llvm::raw_string_ostream out(result.model);
  TAC_ASSIGN(auto notes, model.write(out, how.format, /*raise=*/false));
  llvm::append_range(result.notes, notes);
  if (how.runtimeMetadata) {
    TAC_ASSIGN(result.runtimeMetadata,
               makeRuntimeMetadata(result.model, *target));
  }
  return result;
}

} // namespace tac
