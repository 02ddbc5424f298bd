// The things about an op that a support rule can test, such as "input0.rank".
#pragma once

#include "tac/dialect/Shapes.h"
#include "tac/hardwares/OpSet.h"

#include <variant>

namespace tac {

/// Booleans are the words "true" and "false".
using Fact = std::variant<double, StringRef>;

std::string toString(const Fact &fact);

/// One value of a property, and the operand or result that has it, if any.
struct Reading {
  Fact fact;
  enum : uint8_t { OfOp, OfInput, OfOutput } holder = OfOp;
  unsigned position = 0;
};

class Property {
public:
  enum class Domain : uint8_t { Number, Flag, Type, Word, Any };

  /// `ops` are those that it will be read from; it must make sense for one.
  static Expected<Property> parse(StringRef text, const OpSet &ops);

  /// One reading for each tensor that the property covers, or for each element
  /// of a list. None for an operand that is omitted.
  void read(Operation *op, const Shapes &shapes,
            SmallVectorImpl<Reading> &readings) const;

  Domain domain() const;
  StringRef text() const { return spelling; }
  /// "input 0 has rank 5", "stride_h is 3".
  std::string describe(const Reading &reading) const;

private:
  enum class Subject : uint8_t {
    Op,
    Input,
    Output,
    Inputs,
    Outputs,
    Tensors,
    Data,
    Higher,
    Lower
  };
  struct TensorFeature;
  struct OpFeature;

  bool parseSubject(StringRef text);
  void readTensor(Value value, Reading where, const Shapes &shapes,
                  SmallVectorImpl<Reading> &readings) const;
  void readOption(Operation *op, SmallVectorImpl<Reading> &readings) const;

  std::string spelling;
  Subject subject = Subject::Op;
  unsigned position = 0;
  /// Of "dim2" or "dim-1".
  int dimension = 0;
  /// An option of the op if both are null.
  const TensorFeature *tensorFeature = nullptr;
  const OpFeature *opFeature = nullptr;
};

/// The words of `type` that a name in a config stands for: "int8" is also
/// "qint8", and "q8" and "float" are groups. Empty for an unknown name.
SmallVector<StringRef, 2> typeWords(StringRef name);

/// How many elements a reduction adds up for each that it gives.
double reducedElements(Operation *op, const Shapes &shapes);

} // namespace tac
