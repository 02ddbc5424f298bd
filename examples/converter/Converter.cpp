// A converter with its own importer, dialect, pass manager and exporter:
//
//   converter audio-dsp.json 65536 fft tanh fft

#include "AudioDialect.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/Ops.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/Passes.h"
#include "tac/plan/Summary.h"

#include "mlir/Transforms/Passes.h"

using namespace mlir;

/// The importer: a number of samples, and the steps to apply to them.
static llvm::Expected<OwningOpRef<ModuleOp>>
importRecipe(MLIRContext &context, StringRef length, ArrayRef<char *> steps) {
  int64_t samples = 0;
  if (length.getAsInteger(10, samples) || samples < 1)
    return tac::makeError("'{0}' is not a number of samples", length);

  OpBuilder builder(&context);
  Location here = builder.getUnknownLoc();
  Type type = RankedTensorType::get({samples}, builder.getF32Type());
  OwningOpRef<ModuleOp> module = ModuleOp::create(here);
  builder.setInsertionPointToEnd(module->getBody());
  auto function = func::FuncOp::create(builder, here, "main",
                                       builder.getFunctionType(type, type));
  builder.setInsertionPointToEnd(function.addEntryBlock());

  Value signal = function.getArgument(0);
  for (StringRef step : steps) {
    if (step == "fft")
      signal = audio::FftOp::create(builder, here, signal)->getResult(0);
    else if (step == "tanh")
      signal = tac::tfl::createOp(builder, here, tac::tfl::OpKind::Tanh, type,
                                  signal)
                   ->getResult(0);
    else
      return tac::makeError("unknown step '{0}'; there are fft and tanh", step);
  }
  func::ReturnOp::create(builder, here, signal);
  return module;
}

/// The exporter: each partition has become a function that main calls.
static void exportSchedule(ModuleOp module, raw_ostream &out) {
  for (auto call :
       module.lookupSymbol<func::FuncOp>("main").getOps<func::CallOp>()) {
    auto partition = module.lookupSymbol<func::FuncOp>(call.getCallee());
    out << tac::tagOf(partition, tac::deviceAttr) << ':';
    for (Operation &op : partition.front().without_terminator())
      out << ' ' << op.getName();
    out << '\n';
  }
}

int main(int argc, char **argv) {
  llvm::ExitOnError check("converter: ");
  if (argc < 3)
    check(tac::makeError("expected a config, a number of samples and steps"));

  DialectRegistry dialects;
  dialects.insert<audio::AudioDialect>();
  tac::tfl::registerDialects(dialects);
  MLIRContext context(dialects);
  context.loadAllAvailableDialects();
  OwningOpRef<ModuleOp> module =
      check(importRecipe(context, argv[2], {argv + 3, argv + argc}));

  PassManager passes(&context);
  passes.addPass(createCSEPass());
  tac::addPartitionPipeline(
      passes,
      check(tac::Target::create(
          {.devices = {"AUDIO"}, .hardwareConfigs = {argv[1]}})),
      [](const tac::Plan &plan) { tac::printSummary(plan, llvm::errs()); });
  if (failed(passes.run(*module)))
    return 1;
  exportSchedule(*module, llvm::outs());
}
