#include "tac/dialect/Diagnostics.h"

namespace tac {
namespace {

std::string describe(mlir::Diagnostic &diagnostic, StringRef file) {
  std::string where = file.str();
  Location location = diagnostic.getLocation();
  if (auto place = location->findInstanceOf<mlir::FileLineColLoc>()) {
    if (!file.empty() && place.getLine())
      where += llvm::formatv(":{0}:{1}", place.getLine(), place.getColumn());
  } else if (auto name = location->findInstanceOf<mlir::NameLoc>()) {
    where += (Twine(file.empty() ? "" : ": ") + "at '" +
              name.getName().getValue() + "'")
                 .str();
  }
  return where + (where.empty() ? "" : ": ") + diagnostic.str();
}

} // namespace

Diagnostics::Diagnostics(MLIRContext &context, StringRef file)
    : handler(&context,
              [this, file = file.str()](mlir::Diagnostic &diagnostic) {
                if (diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
                  notes.push_back(describe(diagnostic, file));
                else if (error.empty())
                  error = describe(diagnostic, file);
              }) {}

Error Diagnostics::takeError() {
  return llvm::createStringError(error.empty() ? "MLIR gave no reason"
                                               : std::exchange(error, ""));
}

} // namespace tac
