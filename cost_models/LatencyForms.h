// The forms that a config's "latency" object can take, one to a file.
#pragma once

#include "tac/cost_models/LatencyModel.h"

namespace tac {

class LatencyFormula {
public:
  virtual ~LatencyFormula() = default;

  /// The time of the op as a kernel of its own.
  virtual double alone(const OpWork &work) const = 0;
  /// The time that an elementwise op adds to the kernel that makes its input.
  virtual double fused(const OpWork &work) const { return alone(work); }
};

/// Makes any key a fault but `keys` and those that every form has.
void allowLatencyKeys(JsonValue json, ArrayRef<StringRef> keys);

/// Records a fault at `place` unless `name` is an op of tfl, in any letter
/// case, or has another dialect's prefix. Returns it as OpWork spells it.
StringRef readOpName(StringRef name, JsonValue place);

std::unique_ptr<LatencyFormula> readRooflineFormula(JsonValue json);
std::unique_ptr<LatencyFormula> readCountsFormula(JsonValue json);
std::unique_ptr<LatencyFormula> readFittedFormula(JsonValue json);

} // namespace tac
