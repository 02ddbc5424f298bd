// The forms that a config's "latency" object can take, one to a file.
#pragma once

#include "tac/cost_models/LatencyModel.h"

namespace tac {

/// Makes any key a fault but `keys` and those that every form has.
void allowLatencyKeys(JsonValue json, ArrayRef<StringRef> keys);

/// Records a fault at `place` unless `name` is a builtin op, in any letter
/// case, or has a dialect's prefix. Returns it as OpWork spells it.
std::string readOpName(StringRef name, JsonValue place);

std::unique_ptr<LatencyModel> readRooflineModel(JsonValue json);
std::unique_ptr<LatencyModel> readCountsModel(JsonValue json);

} // namespace tac
