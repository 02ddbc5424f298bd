// Lists of fitted numbers, each kept in one JSON string. A profile has
// thousands and is read at every start, which takes twice as long if each is a
// JSON value.
#pragma once

#include "tac/support/Json.h"

namespace tac {

/// `value` to three significant digits, which is all that a fit can tell.
double rounded(double value);

/// The numbers, rounded, with spaces between them.
std::string packNumbers(ArrayRef<double> numbers);

/// Fills `numbers`, each from -1e18 to 1e18. If `json` holds more, fewer or
/// anything else, records a fault and leaves them zero.
void unpackNumbers(JsonValue json, llvm::MutableArrayRef<double> numbers);

} // namespace tac
