// Arithmetic on single elements. Private to the dialect; use Evaluate.h.
#pragma once

#include "tac/dialect/Numbers.h"
#include "tac/dialect/OpInfo.h"
#include "tac/dialect/Types.h"

namespace tac {

/// The op's result for one element of each of its one or two operands, which
/// are of type `from`. Nothing where `evaluate` promises nothing.
std::optional<Number> compute(tfl::OpKind kind, tfl::ElementType from,
                              tfl::ElementType to, Number left, Number right);

} // namespace tac
