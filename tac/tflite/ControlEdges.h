// The metadata entry that orders ops which no tensor connects.
#pragma once

#include "tac/support/LLVM.h"

#include <optional>
#include <vector>

namespace tac::tflite {

constexpr StringLiteral controlEdgesName = "model_control_dependencies";

/// For each subgraph, pairs of op indices: the first op runs before the second.
using ControlEdges = std::vector<std::vector<std::pair<int32_t, int32_t>>>;

/// Nothing if the entry is malformed or is for another number of subgraphs, in
/// which case the runtime ignores it too.
std::optional<ControlEdges> decodeControlEdges(StringRef bytes,
                                               size_t subgraphs);
std::string encodeControlEdges(const ControlEdges &edges);

} // namespace tac::tflite
