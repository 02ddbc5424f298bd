#include "tac/cost_models/OpWork.h"

#include "tac/dialect/OpInfo.h"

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

StringRef workNameOf(const tfl::OpInfo &info) {
  return info.builtinName.empty() ? info.name : info.builtinName;
}

} // namespace tac
