// The class of each builtin op, and the rule that counts its arithmetic.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/dialect/OpInfo.h"

namespace tac {

/// What an op's arithmetic is proportional to.
enum class Count : uint8_t {
  None,
  /// A multiply-add for each weight at each output position, and the bias.
  Filter,
  /// The same at each input position.
  TransposedFilter,
  /// A multiply-add for each output and each index that is summed over.
  Product,
  /// A multiply-add for each weight at each time step.
  Steps,
  /// The elements in each output's window.
  Windows,
  /// The elements that are folded together.
  Reduced,
  Outputs,
  /// Each output, once for every operand but the first.
  Addends,
  /// n log n comparisons.
  Sorted,
  /// 2.5 n log n operations.
  Fourier,
  /// Each input and output element, for want of anything better.
  Touched,
};

struct OpTraits {
  OpClass opClass = OpClass::Other;
  Count count = Count::Touched;
  /// Operations for each thing counted.
  uint8_t factor = 1;
  bool picks = false;
  /// A bit for each operand that is a filter or bias, or a recurrent matrix.
  uint64_t weights = 0;

  bool isWeight(size_t operand) const {
    return operand < 64 && (weights >> operand & 1);
  }
  bool hasMatrix() const { return weights != 0 || count == Count::Product; }
  /// An LSTM may omit its first matrix, but never its second.
  size_t matrixOperand() const { return count == Count::Steps ? 2 : 1; }
};

/// The defaults for an op that is custom, foreign or rarely met.
const OpTraits &traitsOf(tfl::OpKind kind);

} // namespace tac
