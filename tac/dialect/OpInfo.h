// The description of each op, as data. Ops.def and Options.def are the source.
#pragma once

#include "tac/support/LLVM.h"

#include <optional>

namespace tac::tfl {

/// A builtin's value is its code in the .tflite format.
enum class OpKind : uint16_t {
#define TFL_OP(kind, code, ...) kind = (code),
#include "tac/dialect/Ops.def"
  /// An op of another dialect.
  Foreign
};

/// One attribute of an op and, in an options table, one field of the file.
struct OptionField {
  enum Type : uint8_t {
    Bool,
    Int8,
    Int32,
    Int64,
    Float,
    /// One of `words`: a string in MLIR, its position in the file.
    Word,
    /// As Word, but with an attribute class of its own.
    LstmKernel,
    MirrorPadMode,
    /// A type in MLIR, an ElementType in the file.
    ElementType,
    /// A symbol in MLIR, the index of a subgraph in the file.
    Subgraph,
    /// As Subgraph, but a plain string.
    SubgraphName,
    SubgraphList,
    String,
    Bytes,
    BoolList,
    Int32List,
    Int64List,
    FloatList,
    /// Any attribute; not a field of the file.
    Any
  };
  enum Use : uint8_t {
    Required,
    Optional,
    /// TensorFlow's dialect lacks it, so it is set only if not the default.
    Quiet,
    /// No attribute: the element type of the last result, or the first operand.
    ResultType,
    OperandType
  };

  StringLiteral name;
  Type type;
  Use use;
  int8_t defaultValue = 0;
  ArrayRef<StringLiteral> words = {};

  bool namesSubgraphs() const {
    return type == Subgraph || type == SubgraphName || type == SubgraphList;
  }
};

struct OptionsTable {
  /// Which of an operator's two options slots holds it; 0 for no table.
  uint8_t unionNumber;
  uint8_t tag;
  /// In slot order.
  ArrayRef<OptionField> fields;
};

struct OpInfo {
  enum Flags : uint8_t {
    /// Has the short form `tfl.add %a, %b : type`.
    Pretty = 1,
    /// Touches state, or runs a subgraph that may.
    Stateful = 2,
    HasRegions = 4,
    Constant = 8
  };
  struct Range {
    uint32_t min;
    uint32_t max;
    bool contains(size_t count) const { return count >= min && count <= max; }
  };

  OpKind kind;
  /// "CONV_2D"; empty for ops that only MLIR has.
  StringLiteral builtinName;
  /// "tfl.conv_2d".
  StringLiteral name;
  const OptionsTable *options;
  Range operands;
  Range results;
  uint64_t omittableOperands;
  uint8_t flags;
  /// Attributes that are not in the options table.
  ArrayRef<OptionField> attributes;

  bool has(Flags flag) const { return flags & flag; }
  bool mayOmit(size_t operand) const {
    return omittableOperands >> std::min<size_t>(operand, 63) & 1;
  }
  const OptionField *findField(StringRef field) const;
};

ArrayRef<OpInfo> allOps();

/// `kind` must not be Foreign.
const OpInfo &infoOf(OpKind kind);

/// Null for a code that is newer than we know.
const OpInfo *findBuiltin(int64_t code);

/// Finds "CONV_2D" or "tfl.conv_2d", in any letter case; otherwise null.
const OpInfo *findOp(StringRef name);

} // namespace tac::tfl
