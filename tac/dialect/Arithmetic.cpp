#include "tac/dialect/Arithmetic.h"

#include "llvm/Support/CheckedArithmetic.h"

#include <cmath>

namespace tac {
namespace {

using tfl::ElementType;
using tfl::OpKind;

/// What integers and floats have in common.
template <typename T>
std::optional<T> choose(OpKind kind, T left, T right) {
  switch (kind) {
  case OpKind::Cast:
    return left;
  case OpKind::Maximum:
    return std::max(left, right);
  case OpKind::Minimum:
    return std::min(left, right);
  case OpKind::Equal:
    return left == right;
  case OpKind::NotEqual:
    return left != right;
  case OpKind::Less:
    return left < right;
  case OpKind::LessEqual:
    return left <= right;
  case OpKind::Greater:
    return left > right;
  case OpKind::GreaterEqual:
    return left >= right;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> onIntegers(OpKind kind, int64_t left, int64_t right) {
  bool divides = right != 0 && left != INT64_MIN;
  switch (kind) {
  case OpKind::Add:
    return llvm::checkedAdd(left, right);
  case OpKind::Sub:
    return llvm::checkedSub(left, right);
  case OpKind::Mul:
    return llvm::checkedMul(left, right);
  case OpKind::Neg:
    return llvm::checkedSub<int64_t>(0, left);
  case OpKind::Abs:
    return llvm::checkedMul<int64_t>(left, left < 0 ? -1 : 1);
  case OpKind::Div:
    return divides ? std::optional(left / right) : std::nullopt;
  case OpKind::FloorDiv:
    return divides ? std::optional(llvm::divideFloorSigned(left, right))
                   : std::nullopt;
  case OpKind::FloorMod: {
    if (!divides)
      return std::nullopt;
    int64_t rest = left % right;
    return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
  }
  case OpKind::LogicalAnd:
    return left && right;
  case OpKind::LogicalOr:
    return left || right;
  case OpKind::LogicalNot:
    return !left;
  default:
    return choose(kind, left, right);
  }
}

std::optional<float> onFloats(OpKind kind, float left, float right) {
  switch (kind) {
  case OpKind::Add:
    return left + right;
  case OpKind::Sub:
    return left - right;
  case OpKind::Mul:
    return left * right;
  case OpKind::Div:
    return right != 0 ? std::optional(left / right) : std::nullopt;
  case OpKind::Neg:
    return -left;
  case OpKind::Abs:
    return std::abs(left);
  case OpKind::Square:
    return left * left;
  case OpKind::SquaredDifference:
    return (left - right) * (left - right);
  case OpKind::Sqrt:
    return std::sqrt(left);
  case OpKind::Rsqrt:
    return left > 0 ? std::optional(1 / std::sqrt(left)) : std::nullopt;
  case OpKind::Floor:
    return std::floor(left);
  case OpKind::Ceil:
    return std::ceil(left);
  case OpKind::Exp:
    return std::exp(left);
  case OpKind::Log:
    return std::log(left);
  case OpKind::Sin:
    return std::sin(left);
  case OpKind::Cos:
    return std::cos(left);
  case OpKind::Tanh:
    return std::tanh(left);
  case OpKind::Logistic:
    return 1 / (1 + std::exp(-left));
  case OpKind::Relu:
    return std::max(left, 0.0F);
  case OpKind::Pow:
    return std::pow(left, right);
  default:
    return choose(kind, left, right);
  }
}

/// Kernels flush subnormals, and some clamp infinities, while others do not.
bool isOrdinary(float value) { return value == 0 || std::isnormal(value); }

template <typename T>
std::optional<int64_t> store(T value, ElementType type) {
  switch (type) {
  case ElementType::Bool:
    return value != 0;
  case ElementType::Float32:
    return std::bit_cast<int32_t>(static_cast<float>(value));
  case ElementType::Int32:
  case ElementType::Int64:
    if (std::abs(static_cast<double>(value)) <
        (type == ElementType::Int32 ? 0x1p31 : 0x1p63))
      return static_cast<int64_t>(value);
    return std::nullopt;
  default:
    return std::nullopt;
  }
}

std::optional<int64_t> computeBits(OpKind kind, ElementType from,
                                   ElementType to, int64_t left,
                                   int64_t right) {
  if (from != ElementType::Float32) {
    std::optional<int64_t> value = onIntegers(kind, left, right);
    return value ? store(*value, to) : std::nullopt;
  }
  auto first = std::bit_cast<float>(static_cast<int32_t>(left)),
       second = std::bit_cast<float>(static_cast<int32_t>(right));
  std::optional<float> value = onFloats(kind, first, second);
  if (!value || !isOrdinary(first) || !isOrdinary(second) ||
      !isOrdinary(*value))
    return std::nullopt;
  return store(*value, to);
}

} // namespace

std::optional<Number> compute(OpKind kind, ElementType from, ElementType to,
                              Number left, Number right) {
  std::optional<int64_t> bits =
      computeBits(kind, from, to, left.value, right.value);
  if (!bits)
    return std::nullopt;
  Number result(*bits, std::max(left.trust, right.trust));
  // Adding a constant moves an integer along with its symbol.
  if (from != ElementType::Float32) {
    if ((kind == OpKind::Add || kind == OpKind::Sub) && right.isProved())
      result.symbol = left.symbol;
    else if (kind == OpKind::Add && left.isProved())
      result.symbol = right.symbol;
  }
  return result;
}

} // namespace tac
