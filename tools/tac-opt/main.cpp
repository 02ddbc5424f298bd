// tac-opt: plans and partitions a model, or runs passes on it.

#include "InsightFlags.h"
#include "PlanningFlags.h"
#include "SplitFlags.h"
#include "tac/plan/PlanFile.h"
#include "tac/plan/Summary.h"

using namespace tac;

namespace {

constexpr StringLiteral overview =
    R"(Finds the cheapest placement of a model's ops on a device's processors.

  tac-opt model.tflite --device-specs=GPU,CPU                 print the plan
  tac-opt model.tflite --device-specs=GPU,CPU -o out.tflite   and write the model
  tac-opt graph.mlir --device-specs=GPU,CPU                   print partitioned IR
  tac-opt graph.mlir -tfl-raise-target-subgraphs              run passes only
  tac-opt model.tflite -o model.mlir                          convert

--list-passes lists the passes, and --help-hidden MLIR's own options.
)";

struct Flags {
  cl::OptionCategory output{"Output options"};
  cl::opt<std::string> input{cl::Positional, cl::init("-"),
                             cl::desc("MODEL.tflite|GRAPH.mlir")};
  cl::opt<std::string> model{
      "o", cl::value_desc("FILE"), cl::cat(output),
      cl::desc("Write the model: .tflite, .mlir or .mlirbc, or - for MLIR on "
               "standard output")};
  cl::opt<std::string> plan{"plan", cl::value_desc("FILE"), cl::cat(output),
                            cl::desc("Write the plan file")};
  cl::opt<bool> quiet{"quiet", cl::cat(output), cl::desc("Print no summary")};
  PlanningFlags planning;
  InsightFlags insight;
  SplitFlags split;

  bool askForPlan() const {
    return planning.askForPlan() || !plan.empty() || insight.askForPlan() ||
           split.askForPlan();
  }
};

Expected<Format> formatFor(StringRef path) {
  if (std::optional<Format> format = formatOfPath(path))
    return *format;
  if (path.empty() || path == "-" || path.starts_with("/dev/"))
    return Format::Mlir;
  return makeError("-o {0}: the name must end in .tflite, .mlir or .mlirbc",
                   path);
}

Error planModel(const Flags &flags, Model &model,
                const Partitioner &partitioner, OutputFiles &files,
                raw_ostream &out) {
  TAC_ASSIGN(Plan plan, inContext(flags.input, partitioner.partition(model)));
  if (!flags.quiet)
    printSummary(plan, out);
  if (!flags.plan.empty())
    TAC_TRY(files.add(flags.plan, [&](raw_ostream &file) {
      writePlanFile(plan, file);
      return Error::success();
    }));
  TAC_TRY(flags.insight.answer(plan, flags.input, files, out));
  TAC_TRY(flags.insight.checkLimits(plan));
  return inContext(flags.input, flags.split.write(model, plan, files));
}

Error run(const Flags &flags) {
  TAC_ASSIGN(Options options, flags.planning.toOptions());
  if (flags.insight.askForListing())
    return flags.insight.list(options, llvm::outs());
  flags.split.adjust(options);
  TAC_ASSIGN(Format format, formatFor(flags.model));
  TAC_ASSIGN(Model model, Model::read(flags.input));

  // A .tflite file is printed as IR only if nothing else was asked for.
  std::string path = flags.model;
  if (path.empty() && (!model.source() || !flags.askForPlan()))
    path = "-";
  OutputFiles files;
  if (flags.askForPlan()) {
    TAC_ASSIGN(Partitioner partitioner,
               Partitioner::create(std::move(options)));
    bool outputIsTaken = path == "-" || flags.plan == "-";
    TAC_TRY(planModel(flags, model, partitioner, files,
                      outputIsTaken ? llvm::errs() : llvm::outs()));
  }
  if (!path.empty())
    TAC_TRY(files.add(path, [&](raw_ostream &file) -> Error {
      TAC_ASSIGN(auto notes, inContext(flags.input, model.write(file, format)));
      printNotes(notes);
      return Error::success();
    }));
  return files.commit();
}

} // namespace

int main(int argc, char **argv) {
  Flags flags;
  return runProgram(argc, argv, "tac-opt", overview,
                    {&flags.output, &flags.planning.hardware,
                     &flags.planning.constraints, &flags.insight.category,
                     &flags.split.category},
                    [&] { return run(flags); });
}
