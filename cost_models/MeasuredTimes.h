// Times measured for particular ops, which beat any formula.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/support/Json.h"

#include <map>

namespace tac {

/// What makes two ops the same op, as far as time goes. It leaves out what a
/// table of shapes does not state, such as whether there is a bias.
struct OpIdentity {
  explicit OpIdentity(const OpWork &work);
  /// Reads `[op, type, sizes..., time, variant]`, but for the time.
  explicit OpIdentity(ArrayRef<JsonValue> row);

  /// A row of a latency object's "measured" list.
  Json toRow(double time) const;

  auto operator<=>(const OpIdentity &) const = default;

  /// Input elements, output elements, output channels, window, stride, groups.
  std::array<uint64_t, 6> sizes = {};
  NumericType type;
  std::string name;
  /// A row that has none stands for every variant.
  std::string variant;
};

class MeasuredTimes {
public:
  /// `rows` may be absent.
  explicit MeasuredTimes(JsonValue rows);

  std::optional<double> find(const OpWork &work) const;

private:
  std::map<OpIdentity, double> times;
};

} // namespace tac
