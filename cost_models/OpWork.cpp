#include "tac/cost_models/OpWork.h"

namespace tac {

ArrayRef<StringRef> opClassNames() {
  static constexpr StringRef names[opClassCount] = {
      "convolution", "depthwise",   "matmul",         "recurrent",     "pool",
      "reduction",   "elementwise", "transcendental", "normalization", "resize",
      "copy",        "shuffle",     "reshape",        "other"};
  return names;
}

ArrayRef<StringRef> numericTypeNames() {
  static constexpr StringRef names[numericTypeCount] = {
      "float", "int8", "hybrid", "int16", "other"};
  return names;
}

} // namespace tac
