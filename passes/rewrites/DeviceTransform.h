// The rewrites that TensorFlow's TAC applies for a device, whatever they cost.
#pragma once

#include "tac/dialect/Mlir.h"

namespace tac {

/// Applies the list for "GPU" or "NNAPI" wherever it matches, even to ops that
/// the device takes. Then, for any device, erases dead ops and leaves each
/// constant once, at the top of the function.
///
/// `keepFiniteResults` leaves out those that round an 8-bit MEAN differently.
/// The others change at most an infinity into the largest float.
void applyDeviceTransform(FuncOp function, StringRef device,
                          bool keepFiniteResults = false);

} // namespace tac
