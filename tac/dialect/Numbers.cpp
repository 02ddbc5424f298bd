#include "tac/dialect/Numbers.h"

#include "llvm/Support/CheckedArithmetic.h"

namespace tac {
namespace {

Number combine(Number left, Number right, std::optional<int64_t> value) {
  return {value.value_or(INT64_MAX), std::max(left.trust, right.trust)};
}

} // namespace

Number operator+(Number left, Number right) {
  return combine(left, right, llvm::checkedAdd(left.value, right.value));
}

Number operator-(Number left, Number right) {
  return combine(left, right, llvm::checkedSub(left.value, right.value));
}

Number operator*(Number left, Number right) {
  return combine(left, right, llvm::checkedMul(left.value, right.value));
}

Number operator/(Number left, Number right) {
  return combine(left, right, right.value > 0 ? left.value / right.value : 0);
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
