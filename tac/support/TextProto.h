// Protocol buffers' text format, read without a schema.
#pragma once

#include "tac/support/Json.h"

namespace tac {

/// A message becomes an object, a repeated field an array, and every scalar a
/// string. Errors give the line.
Expected<Json> parseTextProto(StringRef text);

} // namespace tac
