// How often a loop runs, where a counter settles that before the run.
#pragma once

#include "tac/dialect/Shapes.h"

namespace tac {

/// For a flat loop whose condition compares integers that start at known values
/// and change by constants, as converters make for recurrent layers and ranges.
/// Nothing for any other. `shapes` are those of the function that holds `loop`.
std::optional<uint64_t> countTrips(Operation *loop, FuncOp condition,
                                   FuncOp body, const Shapes &shapes);

} // namespace tac
