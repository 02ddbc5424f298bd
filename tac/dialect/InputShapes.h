// Fixing the dynamic dimensions of a model's inputs.
#pragma once

#include "tac/dialect/Shapes.h"

namespace tac {

struct InputShape {
  /// A tensor's name, or its name in a signature.
  std::string input;
  Shape shape;
};

/// Gives the inputs these shapes, and every tensor whose shape then follows a
/// static type. Fails on a name that is no input, or a shape that does not fit.
Error fixInputShapes(ModuleOp module, ArrayRef<InputShape> shapes);

} // namespace tac
