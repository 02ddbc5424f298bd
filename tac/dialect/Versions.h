// Operator versions, on which kernel lookup and delegates depend.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac::tfl {

/// In text: the version of an op, where it is not the required one.
constexpr StringLiteral versionAttr = "tfl.version";

/// The lowest version whose kernel takes the op's types, ranks and options.
int requiredVersion(Operation *op);

/// The version that the op was read with, or else the required one.
int versionOf(Operation *op);

} // namespace tac::tfl
