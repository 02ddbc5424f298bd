#include "tac/dialect/TripCount.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Slicing.h"
#include "tac/dialect/Types.h"

namespace tac {
namespace {

using tfl::OpKind;

/// A condition joins a few tests. The limit bounds the work on any other.
constexpr unsigned maxNesting = 4;

/// An integer that changes by `step` in each trip.
struct Counter {
  Number start;
  Number step;
};

bool isPlainInteger(Value value) {
  tfl::ElementType type = tfl::elementTypeOf(value.getType());
  return !tfl::isQuantized(value.getType()) &&
         (type == tfl::ElementType::Int32 || type == tfl::ElementType::Int64);
}

std::optional<Number> constantScalar(Value value) {
  if (!isPlainInteger(value) || Shapes().elements(value) != 1)
    return std::nullopt;
  auto values = tfl::constantInts(value);
  return values ? std::optional<Number>(values->front()) : std::nullopt;
}

/// What `next` adds to `current`.
std::optional<Number> stepBetween(Value current, Value next) {
  if (next == current)
    return 0;
  Operation *op = next.getDefiningOp();
  OpKind kind = tfl::kindOf(op);
  if ((kind != OpKind::Add && kind != OpKind::Sub) ||
      tfl::wordOption(op, "fused_activation_function") != "NONE")
    return std::nullopt;
  Value left = op->getOperand(0), right = op->getOperand(1);
  if (kind == OpKind::Add && right == current)
    std::swap(left, right);
  std::optional<Number> step = constantScalar(right);
  if (left != current || !step)
    return std::nullopt;
  return kind == OpKind::Add ? *step : 0 - *step;
}

struct Loop {
  Operation *op;
  Block &body;
  const Shapes &shapes;

  /// `value` is one of the condition's.
  std::optional<Counter> counterOf(Value value) const {
    if (std::optional<Number> constant = constantScalar(value))
      return Counter{*constant, 0};
    auto argument = dyn_cast<mlir::BlockArgument>(value);
    if (!argument || !isPlainInteger(value))
      return std::nullopt;
    unsigned position = argument.getArgNumber();
    Number start = scalarOperand(op, position, shapes);
    std::optional<Number> step = stepBetween(body.getArgument(position),
                                             body.back().getOperand(position));
    if (start.trust == Trust::Guessed || !step)
      return std::nullopt;
    return Counter{start, *step};
  }

  std::optional<uint64_t> tripsWhileBelow(Value low, Value high,
                                          bool orEqual) const {
    std::optional<Counter> from = counterOf(low), to = counterOf(high);
    if (!from || !to)
      return std::nullopt;
    int64_t gap = (to->start - from->start + orEqual).value;
    int64_t closing = (from->step - to->step).value;
    if (gap <= 0)
      return 0;
    if (closing <= 0)
      return std::nullopt;
    return llvm::divideCeil(gap, closing);
  }

  std::optional<uint64_t> tripsWhile(Value holds, unsigned nesting) const {
    Operation *test = holds.getDefiningOp();
    switch (OpKind kind = tfl::kindOf(test)) {
    case OpKind::Less:
    case OpKind::LessEqual:
      return tripsWhileBelow(test->getOperand(0), test->getOperand(1),
                             kind == OpKind::LessEqual);
    case OpKind::Greater:
    case OpKind::GreaterEqual:
      return tripsWhileBelow(test->getOperand(1), test->getOperand(0),
                             kind == OpKind::GreaterEqual);
    case OpKind::LogicalAnd: {
      if (nesting == maxNesting)
        return std::nullopt;
      // A counter beside a test of the data is only a limit, often a huge one.
      auto first = tripsWhile(test->getOperand(0), nesting + 1);
      auto second = tripsWhile(test->getOperand(1), nesting + 1);
      return first && second ? std::min(first, second) : std::nullopt;
    }
    default:
      return std::nullopt;
    }
  }
};

/// Whether the function is one block with that many arguments and results.
bool hasArity(FuncOp function, size_t arguments, size_t results) {
  return function && function.getBody().hasOneBlock() &&
         function.front().getNumArguments() == arguments &&
         function.front().back().getNumOperands() == results;
}

} // namespace

std::optional<uint64_t> countTrips(Operation *loop, FuncOp condition,
                                   FuncOp body, const Shapes &shapes) {
  size_t carried = loop->getNumOperands();
  if (!hasArity(condition, carried, 1) || !hasArity(body, carried, carried))
    return std::nullopt;
  return Loop{loop, body.front(), shapes}.tripsWhile(
      condition.front().back().getOperand(0), 0);
}

} // namespace tac
