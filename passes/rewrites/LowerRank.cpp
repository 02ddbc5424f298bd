// Ops of rank 5 and above at rank 4. Each gets reshapes around it and reads
// through those before it, so a chain keeps a high rank only at its ends.

#include "tac/dialect/Constants.h"
#include "tac/dialect/ShapeRules.h"
#include "tac/dialect/Slicing.h"
#include "tac/dialect/Types.h"
#include "tac/passes/rewrites/LayoutChain.h"
#include "tac/passes/rewrites/MergedAxes.h"

namespace tac {
namespace {

using tfl::OpKind;

constexpr size_t maxLookBack = 32;

bool isHigh(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getShape().size() > deviceRank;
}

class Lowering {
public:
  Lowering(Operation *op, const GraphScope &scope, Emitter &emit)
      : op(op), kind(tfl::kindOf(op)), result(op->getResult(0)), scope(scope),
        emit(emit) {}

  Replacement run() {
    if (Value input = slicedOperand(op))
      return slices(input);
    if (isReshaping(kind))
      return {reshape()};
    return {emit.reshape(lowered(), dimsOf(result))};
  }

private:
  Value beneathReshapes(Value value) const {
    for (Operation *producer = value.getDefiningOp();
         isHigh(value.getType()) && isReshaping(tfl::kindOf(producer)) &&
         isLayoutOp(producer, scope);
         producer = value.getDefiningOp())
      value = producer->getOperand(0);
    return value;
  }

  Value read(Value value, ArrayRef<int64_t> shape) {
    // A scalar or a row broadcasts as it is.
    if (isElementwise(kind) && rankOf(value) <= 1 &&
        dimsOf(value) == shape.take_back(rankOf(value)))
      return value;
    value = beneathReshapes(value);
    // A recent op may have read it in this shape already.
    Operation *other = dimsOf(value) == shape ? nullptr : op->getPrevNode();
    for (size_t i = 0; other && i < maxLookBack;
         ++i, other = other->getPrevNode())
      if (tfl::kindOf(other) == OpKind::Reshape &&
          other->getOperand(0) == value && isLayoutOp(other, scope) &&
          dimsOf(other->getResult(0)) == shape)
        return other->getResult(0);
    return emit.reshape(value, shape);
  }

  Value rebuild(ArrayRef<int64_t> shape, ArrayRef<Value> operands,
                ArrayRef<NamedAttribute> changes = {}) {
    if (llvm::any_of(operands,
                     [](Value v) { return v && isHigh(v.getType()); }))
      return nullptr;
    return emit.like(op, tfl::withShape(result.getType(), shape), operands,
                     changes);
  }

  /// The shapes of the result, and then of these operands.
  SmallVector<Shape, 3> shapesOf(ValueRange operands) const {
    SmallVector<Shape, 3> shapes = {Shape(dimsOf(result))};
    for (Value operand : operands)
      shapes.emplace_back(dimsOf(operand));
    return shapes;
  }

  std::optional<Shape> provedInts(unsigned operand) const {
    std::optional<Numbers> values =
        scope.shapes.values(op->getOperand(operand));
    if (!values || worstOf(*values) != Trust::Proved)
      return std::nullopt;
    return llvm::map_to_vector<5>(*values, [](Number n) { return n.value; });
  }

  Value reshape() {
    Value source = beneathReshapes(op->getOperand(0));
    return source != op->getOperand(0) && isLayoutOp(op, scope)
               ? emit.reshape(source, dimsOf(result))
               : nullptr;
  }

  Value transpose() {
    std::optional<LayoutRoute> route = isLayoutOp(op, scope)
                                           ? LayoutRoute::find(op, scope.shapes)
                                           : std::nullopt;
    return route ? route->emit(beneathReshapes(op->getOperand(0)), emit)
                 : nullptr;
  }

  /// The first `count` operands broadcast, apart from their last `kept` axes.
  Value broadcasting(unsigned count, size_t kept) {
    MergedAxes axes(shapesOf(op->getOperands().take_front(count)),
                    MergedAxes::Broadcast);
    if (!axes.lower(kept))
      return nullptr;
    SmallVector<Value, 3> operands(op->getOperands());
    for (unsigned i = 0; i < count; ++i)
      operands[i] = read(operands[i], axes.shapes[i + 1]);
    return rebuild(axes.shapes[0], operands);
  }

  Value reduction() {
    Value input = op->getOperand(0);
    std::optional<Shape> named = provedInts(1);
    // Quantised kernels round differently for certain ranks and axes.
    bool isExact = !tfl::isQuantized(input.getType()) ||
                   kind == OpKind::ReduceMax || kind == OpKind::ReduceMin;
    if (!named || !isExact)
      return nullptr;
    Shape kept(dimsOf(input));
    for (int64_t axis : *named)
      if (std::optional<unsigned> position = axisIn(axis, kept.size()))
        kept[*position] = 1;
    MergedAxes axes({kept, Shape(dimsOf(input))}, MergedAxes::Broadcast);
    if (!axes.lower() || axes.differing().empty())
      return nullptr;
    return emit.like(op, tfl::withShape(result.getType(), axes.shapes[0]),
                     {read(input, axes.shapes[1]), emit.ints(axes.differing())},
                     emit.flag("keep_dims", true));
  }

  /// BROADCAST_TO and TILE.
  Value repetition() {
    Value input = op->getOperand(0);
    bool tiles = kind == OpKind::Tile;
    MergedAxes axes(shapesOf(input),
                    tiles ? MergedAxes::Window : MergedAxes::Broadcast);
    if (productOf(dimsOf(result)) <= 0 || productOf(dimsOf(input)) <= 0 ||
        !axes.lower())
      return nullptr;
    Shape amounts = axes.shapes[0];
    for (auto [amount, size] : llvm::zip(amounts, axes.shapes[1]))
      amount /= tiles ? size : 1;
    return rebuild(axes.shapes[0],
                   {read(input, axes.shapes[1]), emit.ints(amounts)});
  }

  Value pad() {
    std::optional<Shape> amounts = provedInts(1);
    if (!amounts || llvm::any_of(*amounts, [](int64_t n) { return n < 0; }))
      return nullptr;
    MergedAxes axes(shapesOf(op->getOperand(0)), MergedAxes::Window);
    axes.offsets.resize(2);
    for (auto [i, amount] : llvm::enumerate(*amounts))
      axes.offsets[i % 2].push_back(amount);
    if (!axes.lower())
      return nullptr;
    amounts->clear();
    for (auto [before, after] : llvm::zip(axes.offsets[0], axes.offsets[1]))
      amounts->append({before, after});
    SmallVector<Value, 3> operands(op->getOperands());
    operands[0] = read(operands[0], axes.shapes[1]);
    operands[1] = emit.ints(*amounts, Shape{std::ssize(axes.shapes[0]), 2});
    return rebuild(axes.shapes[0], operands);
  }

  /// CONCATENATION, and PACK as one.
  Value join() {
    SmallVector<Shape, 3> shapes = shapesOf(op->getOperands());
    unsigned axis = *axisIn(tfl::intOption(op, "axis"), shapes[0].size());
    if (kind == OpKind::Pack)
      for (Shape &shape : llvm::drop_begin(shapes))
        shape.insert(shape.begin() + std::min<size_t>(axis, shape.size()), 1);
    MergedAxes axes(shapes, MergedAxes::Window);
    if (shapes[0][axis] == dynamicSize || productOf(shapes[0]) == 0 ||
        !axes.lower() || axes.differing().size() != 1)
      return nullptr;
    int64_t merged = axes.differing().front();
    SmallVector<Value> operands;
    for (auto [operand, shape] :
         llvm::zip(op->getOperands(), llvm::drop_begin(axes.shapes)))
      operands.push_back(read(operand, shape));
    if (kind == OpKind::Concatenation)
      return rebuild(axes.shapes[0], operands, emit.option("axis", merged));
    return haveSameElements(op->getOperand(0), result)
               ? emit.concatenate(operands, merged)
               : nullptr;
  }

  Value slice(Value input, const Slicing &slicing) {
    Shape counts(dimsOf(input)), begins(counts.size(), 0);
    for (auto [axis, begin, count] : llvm::zip(slicing.axes, begins, counts)) {
      if (axis.isWhole)
        continue;
      if (axis.stride != 1 || !axis.begin.isProved() ||
          !axis.count.isProved() || axis.count.value < 1 ||
          count == dynamicSize)
        return nullptr;
      begin = axis.begin.value;
      count = axis.count.value;
    }
    MergedAxes axes({Shape(dimsOf(input)), counts}, MergedAxes::Window);
    axes.offsets = {begins};
    if (!axes.lower())
      return nullptr;
    llvm::replace(axes.shapes[1], dynamicSize, int64_t{-1});
    return emit.slice(read(input, axes.shapes[0]), axes.offsets[0],
                      axes.shapes[1]);
  }

  Replacement slices(Value input) {
    Replacement parts;
    for (auto [slicing, part] :
         llvm::zip(slicingsOf(op, scope.shapes), op->getResults()))
      parts.push_back(haveSameElements(input, part)
                          ? emit.reshape(slice(input, slicing), dimsOf(part))
                          : nullptr);
    return parts;
  }

  /// The result, in whichever shape is handy.
  Value lowered() {
    if (isElementwise(kind))
      return broadcasting(op->getNumOperands(), 0);
    if (isReduction(kind))
      return reduction();
    switch (kind) {
    case OpKind::Transpose:
      return transpose();
    case OpKind::Softmax:
    case OpKind::LogSoftmax:
    case OpKind::L2Normalization:
      return broadcasting(1, 1);
    case OpKind::FullyConnected:
      return op->getNumResults() == 1 && tfl::intOption(op, "keep_num_dims")
                 ? broadcasting(1, 1)
                 : nullptr;
    case OpKind::BatchMatMul:
      return broadcasting(2, 2);
    case OpKind::BroadcastTo:
    case OpKind::Tile:
      return repetition();
    case OpKind::Pad:
    case OpKind::PadV2:
      return pad();
    case OpKind::Concatenation:
    case OpKind::Pack:
      return join();
    default:
      return nullptr;
    }
  }

  Operation *op;
  OpKind kind;
  Value result;
  const GraphScope &scope;
  Emitter &emit;
};

} // namespace

Replacement lowerRank(Operation *op, const GraphScope &scope, Emitter &emit) {
  if ((llvm::none_of(op->getOperandTypes(), isHigh) &&
       llvm::none_of(op->getResultTypes(), isHigh)) ||
      llvm::any_of(op->getResultTypes(), tfl::isPerChannel) ||
      tfl::isWeightUnpacking(op) || !scope.mayReshape(op))
    return {};
  return Lowering(op, scope, emit).run();
}

} // namespace tac
