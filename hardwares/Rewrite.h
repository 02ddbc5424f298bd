// A way to make ops fit a device.
#pragma once

#include "tac/dialect/Shapes.h"

namespace tac {

struct Rewrite {
  std::string name;
  std::string summary;
  /// Integer results stay the same bits, and float ones differ by rounding
  /// only. Other rewrites are used only when a config names them.
  bool exact = true;
};

} // namespace tac
