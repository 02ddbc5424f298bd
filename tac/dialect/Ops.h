// Creating and inspecting tfl ops. They share one C++ class and differ by kind.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/dialect/OpInfo.h"

namespace tac::tfl {

/// Where in the input an op came from. Clones keep it, new ops have none, and
/// it is neither printed nor compared.
struct Origin {
  /// Negative unless the op was read from a .tflite file.
  int32_t subgraph = -1;
  /// The operator's index; for a constant, the tensor's.
  int32_t index = -1;
  /// The operator's version; 0 if it must be worked out.
  int32_t version = 0;
  /// Whether an option has changed since the op was read.
  bool edited = false;

  bool inFile() const { return subgraph >= 0; }
};

/// Marks an op with an option, type or field that is newer than we know. It
/// stays on the CPU, is never rewritten, and is written back as it came.
constexpr StringLiteral opaqueAttr = "tfl.opaque";
/// Marks an op that must keep its order among those with side effects.
constexpr StringLiteral orderedAttr = "tfl.ordered";

/// Null for an op of another dialect.
const OpInfo *infoOf(Operation *op);
/// Foreign for an op of another dialect, and for null.
OpKind kindOf(Operation *op);

/// "CONV_2D" for a builtin, the code of a custom op, or else the MLIR name.
StringRef displayName(Operation *op);

Operation *createOp(OpBuilder &builder, Location location, OpKind kind,
                    TypeRange results, ValueRange operands,
                    ArrayRef<NamedAttribute> options = {},
                    const Origin &origin = {});

Origin originOf(Operation *op);
/// Does nothing to an op of another dialect.
void setOrigin(Operation *op, const Origin &origin);

/// The op's own attributes, without marks such as `tac.device`.
mlir::DictionaryAttr optionsOf(Operation *op);

/// An option of any op, or the format's default where it is absent. Booleans
/// are 0 and 1.
int64_t intOption(Operation *op, StringRef name);
double floatOption(Operation *op, StringRef name);
/// A string, or an enumerator such as "SAME" or "REFLECT".
StringRef wordOption(Operation *op, StringRef name);
SmallVector<int64_t> listOption(Operation *op, StringRef name);

/// Null if the operand is beyond the list or is `none`.
Value operandOrNull(Operation *op, unsigned position);

/// Whether the op is, or has something that is, newer than we know.
bool isOpaque(Operation *op);

/// Whether the op must keep its order among others for which this holds:
/// it touches a variable or a resource, is marked as ordered, draws random
/// numbers, calls a function, or is unknown to us.
bool hasSideEffects(Operation *op);

/// The name of the tensor: from the op's location or, for an argument, from the
/// function's `tf.entry_function`. Empty if it has none.
StringRef nameOf(Value value);

/// "file.mlir:3:8: 'tfl.add' op", or "op 4 (ADD)", for the start of an error.
std::string describeOp(Operation *op);

} // namespace tac::tfl
