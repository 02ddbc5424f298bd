// Sizes and elements that carry how far they can be relied on.
#pragma once

#include "tac/support/LLVM.h"

namespace tac {

/// From most to least reliable. A result is as reliable as its worst source.
enum class Trust : uint8_t {
  /// The same in every run.
  Proved,
  /// Only the model's types say so, and they may be stale.
  Declared,
  /// Right for the sizes assumed for inputs with dynamic dimensions.
  FromInputs,
  Guessed
};

struct Number {
  Number(int64_t value = 0, Trust trust = Trust::Proved)
      : value(value), trust(trust) {}

  bool isProved() const { return trust == Trust::Proved; }
  Number atMost(Trust limit) const { return {value, std::max(trust, limit)}; }

  /// For an element of a float tensor, its bits.
  int64_t value;
  Trust trust;
  /// Elements that share one, other than 0, differ by the same in every run.
  uint32_t symbol = 0;
};
using Numbers = SmallVector<Number, 4>;

/// These saturate. Division rounds towards zero, and gives 0 for a divisor
/// below 1.
Number operator+(Number left, Number right);
Number operator-(Number left, Number right);
Number operator*(Number left, Number right);
Number operator/(Number left, Number right);

Number product(ArrayRef<Number> numbers);
Trust worstOf(ArrayRef<Number> numbers);

/// `left - right`, if that is the same in every run.
std::optional<int64_t> provedDifference(Number left, Number right);

/// What is known of a tensor's shape.
struct Dimensions {
  Numbers sizes;
  Trust rank = Trust::Proved;

  Trust worst() const { return std::max(rank, worstOf(sizes)); }
};

} // namespace tac
