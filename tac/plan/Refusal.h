// Why an op may not run on a device.
#pragma once

#include <string>

namespace tac {

struct Refusal {
  /// The same for all ops that are refused alike: "tensors.rank at most 4".
  std::string rule;
  /// For this op, with the offending value: "RESHAPE: input 0 has rank 5, ...".
  std::string reason;
  /// Whether the user's constraints refuse it, and not the hardware.
  bool byUser = false;
};

} // namespace tac
