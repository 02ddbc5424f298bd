#include "tac/dialect/Constants.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/transforms/Raise.h"
#include "tac/passes/transforms/TacPass.h"
#include "tac/support/Files.h"
#include "tac/support/TextProto.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

namespace tac {
namespace {

constexpr StringRef filterTypes[] = {"SKIP_TARGET_ANNOTATION",
                                     "INCLUDE_TARGET_ANNOTATION"};

struct Filter {
  bool ofFunctions = false;
  std::string pattern;
  llvm::Regex regex;
  bool inverted = false;
  /// Whether it keeps what it matches on the CPU, or else lets it go again.
  bool skips = true;
  std::string tag;
  /// Of its custom options; empty if it has none.
  std::string fingerprint;

  bool matches(StringRef name) const {
    return (pattern.empty() || regex.match(name)) != inverted;
  }

  void apply(Operation *op) const {
    mlir::Builder builder(op);
    if (skips)
      op->setDiscardableAttr(skipAnnotationAttr, builder.getUnitAttr());
    else
      op->removeDiscardableAttr(skipAnnotationAttr);
    if (!skips && !fingerprint.empty())
      op->setDiscardableAttr(fingerprintAttr,
                             builder.getStringAttr(fingerprint));
  }

  std::string describe() const {
    return llvm::formatv("filter type: {0}, filter_pattern: \"{1}\"{2}",
                         ofFunctions
                             ? "function filter " + filterTypes[!skips].str()
                             : "op filter",
                         pattern, tag.empty() ? "" : ", tag: \"" + tag + "\"");
  }
};

Filter readFilter(JsonValue json) {
  json.allowOnly({"function_filter", "op_filter"});
  JsonValue functions = json["function_filter"], ops = json["op_filter"];
  if (bool(functions) == bool(ops))
    json.fail("expected either a function_filter or an op_filter");
  functions.allowOnly({"function_name_pattern", "filter_type"});
  ops.allowOnly({"op_name_pattern", "match_type", "device_type", "tag",
                 "custom_options"});
  JsonValue pattern =
      functions ? functions["function_name_pattern"] : ops["op_name_pattern"];
  Filter filter{bool(functions), pattern.text("").str(), pattern.text("")};
  if (std::string fault;
      !filter.pattern.empty() && !filter.regex.isValid(fault))
    pattern.fail("not a regular expression: " + fault);
  filter.inverted = ops["match_type"].choice({"MATCH", "INVERT_MATCH"}, 0);
  filter.skips = functions["filter_type"].choice(filterTypes, 0) == 0 &&
                 ops["device_type"].choice({"CPU", "OTHER"}, 0) == 0;
  filter.tag = ops["tag"].text("");
  if (JsonValue custom = ops["custom_options"])
    filter.fingerprint =
        llvm::utohexstr(llvm::xxh3_64bits(toText(custom.json())));
  return filter;
}

Expected<std::vector<Filter>> readFilters(StringRef path) {
  TAC_ASSIGN(std::string text, readTextFile(path));
  TAC_ASSIGN(Json document, inContext(path, parseTextProto(text)));
  JsonReader reader(document);
  reader.root().allowOnly({"tac_filters"});
  std::vector<Filter> filters;
  for (JsonValue json : reader.root()["tac_filters"].items())
    filters.push_back(readFilter(json));
  TAC_TRY(inContext(path, reader.takeError()));
  return filters;
}

/// Returns the remark for the function; empty if nothing in it matched.
std::string applyTo(FuncOp function, const Filter &filter, size_t number) {
  if (filter.ofFunctions && !filter.matches(function.getSymName()))
    return "";
  llvm::SetVector<StringRef> matched;
  function.getBody().walk([&](Operation *op) {
    if (tfl::isConstantOp(op) || op == &op->getBlock()->back())
      return;
    auto name = op->getLoc()->findInstanceOf<mlir::NameLoc>();
    if (filter.ofFunctions ||
        filter.matches(name ? name.getName().getValue() : "")) {
      filter.apply(op);
      matched.insert(op->getName().getStringRef());
    }
  });
  std::string remark = llvm::formatv("filtered by tac filter ({0})", number);
  if (filter.ofFunctions)
    return remark;
  return matched.empty() ? ""
                         : "all ops " + remark + ": \"" +
                               llvm::join(matched, "\", \"") + "\"";
}

struct FilterPass : TacPass<FilterPass, ModuleOp> {
  static constexpr StringLiteral flag = "tfl-tac-filter";
  static constexpr StringLiteral summary =
      "Mark the ops that filters keep from being placed";

  FilterPass() = default;
  FilterPass(const FilterPass &other) : TacPass(other) {}

  Error run(ModuleOp module) {
    if (path.empty())
      return makeError("tfl-tac-filter needs the option filters=FILE");
    TAC_ASSIGN(std::vector<Filter> filters, readFilters(path));
    for (auto [number, filter] : llvm::enumerate(filters)) {
      std::string name = llvm::formatv("Tac filter ({0})", number);
      mlir::emitRemark(module.getLoc(), name + ": " + filter.describe());
      bool applied = false;
      for (FuncOp function : functionsIn(module))
        if (std::string remark = applyTo(function, filter, number);
            !remark.empty()) {
          mlir::emitRemark(function.getLoc(), remark);
          applied = true;
        }
      if (!applied)
        mlir::emitRemark(module.getLoc(),
                         name + " specified but not applied to any op");
    }
    return Error::success();
  }

  Option<std::string> path{
      *this, "filters", llvm::cl::desc("A file of filters, as a text proto")};
};

} // namespace

std::unique_ptr<mlir::Pass> createFilterPass() {
  return std::make_unique<FilterPass>();
}

} // namespace tac
