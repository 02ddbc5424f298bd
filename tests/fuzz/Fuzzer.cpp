// Feeds libFuzzer's bytes to the parser named in $TAC_FUZZ_TARGET, and drives
// the whole pipeline with whatever that accepts. An error is a fine outcome;
// a crash, or output that we cannot read again, is a finding.

#include "tac/cost_models/fit/Fit.h"
#include "tac/passes/Partitioner.h"
#include "tac/passes/Passes.h"
#include "tac/passes/split/SplitModel.h"
#include "tac/plan/PlanFile.h"
#include "tac/plan/Summary.h"
#include "tac/support/Files.h"

#include "llvm/ADT/StringSwitch.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace tac;

namespace {

constexpr StringLiteral demoPath = TAC_SOURCE_DIR "/examples/demo/demo.mlir";
/// Text can ask for a large model in a few bytes, which is no finding.
constexpr size_t maxOutputBytes = 1 << 20;

/// For the parsers that take a path.
class MemoryFile {
public:
  explicit MemoryFile(StringRef bytes) : descriptor(memfd_create("input", 0)) {
    llvm::raw_fd_ostream(descriptor, /*shouldClose=*/false) << bytes;
  }
  MemoryFile(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }
  std::string path() const {
    return "/proc/self/fd/" + std::to_string(descriptor);
  }

private:
  int descriptor;
};

Expected<Model> readModel(StringRef bytes, StringRef name) {
  return Model::read(llvm::MemoryBuffer::getMemBufferCopy(bytes, name));
}

Model demo() {
  static const std::string text = llvm::cantFail(readTextFile(demoPath));
  return llvm::cantFail(readModel(text, "demo.mlir"));
}

void require(Error error, StringRef what) {
  if (error)
    llvm::report_fatal_error(what + ": " + llvm::toString(std::move(error)));
}

void writeAndReadBack(const Model &model) {
  for (Format format : {Format::Tflite, Format::Mlir}) {
    std::string bytes;
    llvm::raw_string_ostream out(bytes);
    if (llvm::expectedToOptional(model.write(out, format)) &&
        bytes.size() < maxOutputBytes)
      require(readModel(bytes, "output").takeError(), "unreadable output");
  }
}

Error plan(Model &model, const Partitioner &partitioner) {
  TAC_ASSIGN(Plan result, partitioner.partition(model));
  printSummary(result, llvm::nulls());
  writePlanFile(result, llvm::nulls());
  writeAndReadBack(model);
  return splitModel(model).takeError();
}

Error planDemo(Options options) {
  TAC_ASSIGN(Partitioner partitioner, Partitioner::create(std::move(options)));
  Model model = demo();
  return plan(model, partitioner);
}

/// With a CPU so slow that every rewrite pays.
const Partitioner &eagerPartitioner() {
  static const Partitioner partitioner = llvm::cantFail(Partitioner::create(
      {.devices = {"DSP", "GPU"},
       .hardwareConfigs =
           {MemoryFile(R"({"devices": {"CPU": {"latency": {"scale": 1e6}}}})")
                .path()},
       .calleesOnHost = true}));
  return partitioner;
}

Error fuzzTflite(StringRef bytes) {
  TAC_ASSIGN(Model model, readModel(bytes, "input.tflite"));
  return plan(model, eagerPartitioner());
}

Error fuzzText(StringRef bytes) {
  // MLIR's bytecode reader is not ours, and is not meant for hostile input.
  if (bytes.starts_with("ML\xEFR"))
    return Error::success();
  TAC_ASSIGN(Model model, readModel(bytes, "input.mlir"));
  if (bytes.size() % 4 != 0)
    return plan(model, eagerPartitioner());
  mlir::PassManager passes(model.module().getContext());
  addStagedPipeline(passes, {});
  TAC_TRY(runPasses(passes, model.module(), "input").takeError());
  writeAndReadBack(model);
  return Error::success();
}

Error fuzzConfig(StringRef bytes) {
  return planDemo({.hardwareConfigs = {MemoryFile(bytes).path()}});
}

Error fuzzConstraints(StringRef bytes) {
  Options options{.devices = {"GPU"}};
  TAC_TRY(options.constraints.addFile(MemoryFile(bytes).path()));
  return planDemo(std::move(options));
}

Error fuzzFilters(StringRef bytes) {
  MemoryFile file(bytes);
  Model model = demo();
  std::unique_ptr<mlir::Pass> filter = createFilterPass();
  std::ignore = filter->initializeOptions(
      "filters=" + file.path(), [](const Twine &) { return mlir::failure(); });
  mlir::PassManager passes(model.module().getContext());
  passes.addPass(std::move(filter));
  TAC_TRY(runPasses(passes, model.module(), "demo").takeError());
  return plan(model, eagerPartitioner());
}

/// An op profile of the demo model, or a table of times.
Error fuzzOpProfile(StringRef bytes) {
  static const std::string model = [] {
    std::string encoded;
    llvm::raw_string_ostream out(encoded);
    llvm::cantFail(demo().write(out, Format::Tflite));
    return encoded;
  }();
  MemoryFile modelFile(model), times(bytes);
  std::vector<std::string> paths = {times.path()};
  if (!bytes.contains("latency_us"))
    paths.insert(paths.begin(), modelFile.path());
  TAC_ASSIGN(FitResult fit, fitConfig(paths, {.extends = "pixel4"}));
  return fuzzConfig(fit.config);
}

Error fuzzManifest(StringRef bytes) {
  TAC_ASSIGN(Manifest manifest, parseManifest(bytes));
  for (const Manifest::File &file : manifest.files)
    if (StringRef(file.name).contains('/'))
      llvm::report_fatal_error("a file outside the folder was accepted");
  require(parseManifest(toText(manifest)).takeError(), "unreadable manifest");
  return Error::success();
}

} // namespace

/// MLIR's archives are not instrumented, and share its allocators with us.
extern "C" const char *__asan_default_options() { // NOLINT
  return "allow_user_poisoning=0";
}

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  static const auto target =
      llvm::StringSwitch<Error (*)(StringRef)>(std::getenv("TAC_FUZZ_TARGET"))
          .Case("text", fuzzText)
          .Case("config", fuzzConfig)
          .Case("constraints", fuzzConstraints)
          .Case("filters", fuzzFilters)
          .Case("op-profile", fuzzOpProfile)
          .Case("manifest", fuzzManifest)
          .Default(fuzzTflite);
  llvm::consumeError(target({data, size}));
  return 0;
}
