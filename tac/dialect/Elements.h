// Converting between MLIR's elements attributes and the bytes of a .tflite
// file.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac::tfl {

/// The bytes that a file would store for an elements or bytes attribute. They
/// point into the attribute or into `storage`. Fails for elided data.
Expected<StringRef> encodeElements(Attribute attribute, std::string &storage);

/// The attribute for stored `bytes`; null if they are not elements of `type`,
/// which must be static and not quantised.
mlir::ElementsAttr decodeElements(RankedTensorType type, StringRef bytes);

/// Stands for elements that the text does not hold.
mlir::ElementsAttr elidedElements(RankedTensorType type);

} // namespace tac::tfl
