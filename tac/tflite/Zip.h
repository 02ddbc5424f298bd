// The ZIP of labels and vocabularies that may follow a model.
#pragma once

#include "tac/support/Error.h"

#include <optional>

namespace tac::tflite {

/// Where the archive that ends `file` begins, if there is one.
std::optional<uint64_t> findZip(StringRef file);

/// A tail of `file` as it must read once it has moved.
struct MovedTail {
  StringRef unchanged;
  /// The archive's directory, whose offsets count from the start of the file.
  std::string directory;
};

/// Moves `tail`, which ends `file`, to `newOffset`.
Expected<MovedTail> moveTail(StringRef file, StringRef tail,
                             uint64_t newOffset);

} // namespace tac::tflite
