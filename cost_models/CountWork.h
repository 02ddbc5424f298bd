// An op's work from its shapes, whether they come from IR or from a table.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/dialect/OpInfo.h"
#include "tac/dialect/Shapes.h"
#include "tac/dialect/Types.h"

namespace tac {

struct TensorFacts {
  Shape shape;
  tfl::ElementType type = tfl::ElementType::Float32;
  bool constant = false;
  /// An optional operand that was left out.
  bool omitted = false;
};

/// Channels come last in every shape; for a filter, those of its input.
struct OpFacts {
  tfl::OpKind kind = tfl::OpKind::Foreign;
  SmallVector<TensorFacts, 4> operands;
  SmallVector<TensorFacts, 1> results;
  uint64_t stride = 1;
  /// How many input elements make one output, where shapes do not tell: a
  /// pool's window, or the length of a general product's sums. Otherwise 0.
  uint64_t span = 0;
};

/// Fills in all but the name and what the caller sets. Operands that are
/// missing or of the wrong rank give poor counts, never a fault.
OpWork countWork(const OpFacts &facts);

} // namespace tac
