// The shapes of an op's results, from those of its operands, as LiteRT has
// them.
#pragma once

#include "tac/dialect/OpInfo.h"
#include "tac/dialect/Shapes.h"

namespace tac {

/// Whether each element of the result depends only on the elements at the same
/// place in the operands, which are broadcast to one shape.
bool isElementwise(tfl::OpKind kind);

/// Whether the op gives its first operand's elements another shape.
bool isReshaping(tfl::OpKind kind);

/// Whether the op folds the axes of its first operand that its second names.
bool isReduction(tfl::OpKind kind);

/// The axes in a TRANSPOSE's second operand, if they are a known permutation.
std::optional<Shape> permutationOf(Operation *op, const Shapes &shapes);

struct RuleOutcome {
  bool hasRule = true;
  /// One for each result; none if the operands make no sense to the rule. Sizes
  /// are unchecked, and may be negative or huge.
  SmallVector<Dimensions, 1> results;
};

/// Takes no notice of the results' own types.
RuleOutcome applyShapeRule(Operation *op, const Shapes &shapes);

} // namespace tac
