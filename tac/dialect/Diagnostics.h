// MLIR's diagnostics as values, since the library never prints.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

/// Collects them for as long as it lives.
class Diagnostics {
public:
  /// Each message starts with `file`, and the place in it if that is known.
  explicit Diagnostics(MLIRContext &context, StringRef file = "");

  /// The first error.
  Error takeError();

  /// Everything that is not an error.
  std::vector<std::string> notes;

private:
  std::string error;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tac
