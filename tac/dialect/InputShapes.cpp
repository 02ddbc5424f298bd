#include "tac/dialect/InputShapes.h"

namespace tac {

Error fixInputShapes(ModuleOp module, ArrayRef<InputShape> shapes) {
  return makeError("input shapes cannot be fixed yet");
}

} // namespace tac
