// The op profile that LiteRT's benchmark_model prints, as text or as CSV.
#pragma once

#include "tac/support/Error.h"

#include <vector>

namespace tac {

struct ProfileRow {
  /// From 1.
  size_t line;
  /// "CONV_2D", a custom op's code, or the name of a delegate or its kernel.
  std::string type;
  /// Of one call, in microseconds.
  double time;
  int64_t subgraph = 0;
  /// Older versions print none.
  std::optional<int64_t> index;
  /// The name of the op's first result.
  std::string output;
  /// A kernel inside a delegate, which is not an op of the model.
  bool insideDelegate = false;
};

struct OpProfile {
  /// The model's path, if the log says.
  std::string graph;
  /// Those of the regular runs, each once.
  std::vector<ProfileRow> rows;
};

/// No rows if `text` holds no profile.
Expected<OpProfile> parseOpProfile(StringRef text);

} // namespace tac
