#include "tac/dialect/Numbers.h"

#include "llvm/Support/MathExtras.h"

namespace tac {
namespace {

template <int64_t (*Overflows)(int64_t, int64_t, int64_t &)>
Number combine(Number left, Number right) {
  int64_t value = 0;
  return {Overflows(left.value, right.value, value) ? INT64_MAX : value,
          std::max(left.trust, right.trust)};
}

} // namespace

Number operator+(Number left, Number right) {
  return combine<llvm::AddOverflow>(left, right);
}

Number operator-(Number left, Number right) {
  return combine<llvm::SubOverflow>(left, right);
}

Number operator*(Number left, Number right) {
  return combine<llvm::MulOverflow>(left, right);
}

Number operator/(Number left, Number right) {
  return {right.value > 0 ? left.value / right.value : 0,
          std::max(left.trust, right.trust)};
}

Number product(ArrayRef<Number> numbers) {
  Number total = 1;
  for (Number number : numbers)
    total = total * number;
  return total;
}

Trust worstOf(ArrayRef<Number> numbers) {
  Trust worst = Trust::Proved;
  for (Number number : numbers)
    worst = std::max(worst, number.trust);
  return worst;
}

std::optional<int64_t> provedDifference(Number left, Number right) {
  if ((left - right).isProved() || (left.symbol && left.symbol == right.symbol))
    return (left - right).value;
  return std::nullopt;
}

} // namespace tac
