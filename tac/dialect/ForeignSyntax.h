// Reading the pretty forms of dialects that we pass through but do not link.
#pragma once

#include "tac/dialect/Mlir.h"

#include "mlir/IR/OpImplementation.h"

namespace tac {

/// Adds stand-ins for stablehlo and tf_executor, whose ops stay unregistered.
/// Not for a registry that has the real ones.
void registerStandInDialects(mlir::DialectRegistry &registry);

/// Parses the form that `tfl.control_node` and `tf_executor.island` share:
///
///   (%tokens) KEYWORD "dialect.op"(...) : type {attributes}
///   (%tokens) { region } {attributes}
///
/// The results are those of the body, then a token.
mlir::ParseResult parseControlWrapper(mlir::OpAsmParser &parser,
                                      mlir::OperationState &state,
                                      StringRef keyword, Type token,
                                      StringRef terminator);

} // namespace tac
