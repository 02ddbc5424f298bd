#include "tac/dialect/Evaluate.h"

#include "tac/dialect/Arithmetic.h"
#include "tac/dialect/Constants.h"
#include "tac/dialect/ShapeRules.h"
#include "tac/dialect/Slicing.h"

namespace tac {
namespace {

using tfl::OpKind;
using Elements = std::optional<Numbers>;

class Evaluator {
public:
  Evaluator(mlir::OpResult result, const Shapes &shapes, ElementSource source)
      : result(result), op(result.getOwner()), shapes(shapes), source(source),
        shape(shapes.of(result)), count(tfl::elementCount(shape)) {}

  Elements run() {
    Elements elements = dispatch();
    if (!elements || elements->size() != count)
      return std::nullopt;
    if (layout != Trust::Proved)
      for (Number &element : *elements)
        element = element.atMost(layout);
    return elements;
  }

private:
  /// An operand whose elements decide which others are taken, or how many.
  void dependOn(Trust trust) { layout = std::max(layout, trust); }

  Elements elementsOf(Value value) {
    dependOn(shapes.dimensions(value).worst());
    Elements elements = source(value);
    return elements && elements->size() == shapes.elements(value)
               ? std::move(elements)
               : std::nullopt;
  }

  /// The elements of an operand that the op only moves.
  Elements moved(Value value) {
    bool keepsType = tfl::withShape(value.getType(), {}) ==
                     tfl::withShape(result.getType(), {});
    return keepsType && !tfl::isPerChannel(value.getType()) ? elementsOf(value)
                                                            : std::nullopt;
  }

  /// For each place in a tensor of shape `to`, takes the element at the place
  /// that `locate` gives for each axis of `from`.
  Elements
  pick(const Elements &elements, ArrayRef<int64_t> from, ArrayRef<int64_t> to,
       function_ref<int64_t(ArrayRef<int64_t> place, size_t axis)> locate) {
    if (!elements || tfl::elementCount(to) != count)
      return std::nullopt;
    Numbers picked(count);
    Shape place(to.size(), 0);
    for (Number &element : picked) {
      size_t offset = 0;
      for (auto [axis, size] : llvm::enumerate(from)) {
        int64_t position = locate(place, axis);
        if (position < 0 || position >= size)
          return std::nullopt;
        offset = offset * size + position;
      }
      element = (*elements)[offset];
      for (size_t axis = to.size(); axis-- > 0;) {
        if (++place[axis] < to[axis])
          break;
        place[axis] = 0;
      }
    }
    return picked;
  }

  /// Broadcasts or tiles the elements of `value` to the result's shape.
  Elements repeat(const Elements &elements, Value value) {
    Shape from = shapes.of(value);
    if (from.size() > shape.size() || llvm::is_contained(from, 0))
      return std::nullopt;
    return pick(elements, from, shape, [&](auto place, size_t axis) {
      return place[shape.size() - from.size() + axis] % from[axis];
    });
  }

  Elements repeatMoved(unsigned operand) {
    return repeat(moved(op->getOperand(operand)), op->getOperand(operand));
  }

  Elements repeatAny(Value value) { return repeat(elementsOf(value), value); }

  Elements transpose() {
    std::optional<Shape> permutation = permutationOf(op, shapes);
    if (!permutation || permutation->size() != shape.size())
      return std::nullopt;
    Shape inverse(shape.size());
    for (auto [to, from] : llvm::enumerate(*permutation))
      inverse[from] = to;
    Value input = op->getOperand(0);
    return pick(moved(input), shapes.of(input), shape,
                [&](auto place, size_t axis) { return place[inverse[axis]]; });
  }

  Elements slice(Value input) {
    Elements elements = moved(input);
    if (!elements)
      return std::nullopt;
    SmallVector<Slicing, 1> slicings = slicingsOf(op, shapes);
    if (slicings.empty())
      return std::nullopt;
    ArrayRef<Slicing::Axis> axes = slicings[result.getResultNumber()].axes;
    Shape counts;
    for (const Slicing::Axis &axis : axes) {
      dependOn(axis.begin.trust);
      counts.push_back(axis.count.value);
    }
    return pick(elements, shapes.of(input), counts, [&](auto place, size_t i) {
      return (axes[i].begin + Number(place[i]) * axes[i].stride).value;
    });
  }

  Elements gather() {
    Value table = op->getOperand(0);
    Shape from = shapes.of(table);
    Elements indices = elementsOf(op->getOperand(1));
    std::optional<unsigned> axis =
        axisIn(tfl::intOption(op, "axis"), from.size());
    if (!indices || !axis || tfl::intOption(op, "batch_dims"))
      return std::nullopt;
    dependOn(worstOf(*indices));
    Shape to = from;
    to[*axis] = indices->size();
    return pick(moved(table), from, to, [&](auto place, size_t i) {
      return i == *axis ? (*indices)[place[i]].value : place[i];
    });
  }

  /// PACK and CONCATENATION both take a run from each operand in turn.
  Elements join() {
    std::optional<unsigned> axis =
        axisIn(tfl::intOption(op, "axis"), shape.size());
    if (!axis)
      return std::nullopt;
    SmallVector<Numbers> parts;
    for (Value operand : op->getOperands()) {
      Elements part = moved(operand);
      if (!part)
        return std::nullopt;
      parts.push_back(std::move(*part));
    }
    Numbers joined;
    size_t runs = tfl::elementCount(ArrayRef(shape).take_front(*axis));
    for (size_t run = 0; run < runs; ++run)
      for (ArrayRef<Number> part : parts)
        llvm::append_range(
            joined, part.slice(run * (part.size() / runs), part.size() / runs));
    return joined;
  }

  Elements select() {
    Elements conditions = repeatAny(op->getOperand(0));
    Elements chosen = repeatMoved(1), others = repeatMoved(2);
    if (!conditions || !chosen || !others)
      return std::nullopt;
    for (auto [condition, one, other] :
         llvm::zip(*conditions, *chosen, *others))
      one = (condition.value ? one : other).atMost(condition.trust);
    return chosen;
  }

  std::optional<Number> apply(OpKind kind, Number left, Number right) const {
    Type from = op->getOperand(0).getType();
    return compute(kind, tfl::elementTypeOf(from),
                   tfl::elementTypeOf(result.getType()), left, right);
  }

  Elements elementwise(OpKind kind) {
    Value first = op->getOperand(0), last = op->getOperands().back();
    Elements lefts = repeatAny(first);
    Elements rights = lefts && first != last ? repeatAny(last) : lefts;
    if (!rights || op->getNumOperands() > 2)
      return std::nullopt;
    for (auto [left, right] : llvm::zip(*lefts, *rights)) {
      std::optional<Number> element = apply(kind, left, right);
      if (!element)
        return std::nullopt;
      left = *element;
    }
    return lefts;
  }

  /// Only down to one element, which is what shape arithmetic needs.
  Elements reduce(OpKind step) {
    Elements elements =
        count == 1 ? elementsOf(op->getOperand(0)) : std::nullopt;
    if (!elements || elements->empty())
      return std::nullopt;
    std::optional<Number> total = elements->front();
    for (size_t i = 1; total && i < elements->size(); ++i)
      total = apply(step, *total, (*elements)[i]);
    return total ? Elements(Numbers{*total}) : std::nullopt;
  }

  Elements range() {
    Numbers elements;
    Number start = scalarOperand(op, 0, shapes);
    Number step = scalarOperand(op, 2, shapes);
    for (size_t i = 0; i < count; ++i)
      elements.push_back(start + step * i);
    return elements;
  }

  Elements describe(OpKind kind) {
    Dimensions input = shapes.dimensions(op->getOperand(0));
    dependOn(input.rank);
    if (kind == OpKind::Rank)
      return Numbers{Number(input.sizes.size())};
    for (Number &size : input.sizes)
      size.symbol = 0;
    return input.sizes;
  }

  Elements arithmetic(OpKind kind) {
    if (tfl::isQuantized(result.getType()) ||
        tfl::isQuantized(op->getOperand(0).getType()))
      return std::nullopt;
    switch (kind) {
    case OpKind::Sum:
      return reduce(OpKind::Add);
    case OpKind::ReduceProd:
      return reduce(OpKind::Mul);
    case OpKind::ReduceMax:
      return reduce(OpKind::Maximum);
    case OpKind::ReduceMin:
      return reduce(OpKind::Minimum);
    case OpKind::Range:
      return tfl::isFloat(tfl::elementTypeOf(result.getType())) ? std::nullopt
                                                                : range();
    case OpKind::ZerosLike:
      return Numbers(count, 0);
    default:
      return isElementwise(kind) ? elementwise(kind) : std::nullopt;
    }
  }

  Elements dispatch() {
    OpKind kind = tfl::kindOf(op);
    StringRef activation = tfl::wordOption(op, "fused_activation_function");
    if (count == 0 || kind == OpKind::Foreign || op->getNumOperands() == 0 ||
        tfl::isOpaque(op) || (!activation.empty() && activation != "NONE"))
      return std::nullopt;
    dependOn(shapes.dimensions(result).worst());
    if (isReshaping(kind))
      return moved(op->getOperand(0));
    if (Value input = slicedOperand(op))
      return slice(input);
    switch (kind) {
    case OpKind::Shape:
    case OpKind::Rank:
      return describe(kind);
    case OpKind::Transpose:
      return transpose();
    case OpKind::Gather:
      return gather();
    case OpKind::Pack:
    case OpKind::Concatenation:
      return join();
    case OpKind::BroadcastTo:
    case OpKind::Tile:
      return repeatMoved(0);
    case OpKind::Fill:
      return repeatMoved(1);
    case OpKind::Select:
      // Its condition may choose whole rows, which is no broadcast.
      return shapes.elements(op->getOperand(0)) == count ? select()
                                                         : std::nullopt;
    case OpKind::SelectV2:
      return select();
    default:
      return arithmetic(kind);
    }
  }

  mlir::OpResult result;
  Operation *op;
  const Shapes &shapes;
  ElementSource source;
  Shape shape;
  size_t count;
  /// How sure it is which element goes where.
  Trust layout = Trust::Proved;
};

} // namespace

std::optional<Numbers> constantElements(Value value) {
  if (std::optional<SmallVector<int64_t>> integers = tfl::constantInts(value))
    return Numbers(integers->begin(), integers->end());
  if (std::optional<SmallVector<float>> floats = tfl::constantFloats(value))
    return llvm::map_to_vector<4>(*floats, [](float element) {
      return Number(std::bit_cast<int32_t>(element));
    });
  return std::nullopt;
}

std::string storedBytes(ArrayRef<Number> elements, Type type) {
  size_t width = tfl::byteSize(tfl::elementTypeOf(type), 1);
  std::string bytes;
  bytes.reserve(elements.size() * width);
  for (Number element : elements)
    for (size_t i = 0; i < width; ++i)
      bytes.push_back(static_cast<char>(element.value >> 8 * i));
  return bytes;
}

std::optional<Numbers> evaluate(mlir::OpResult result, const Shapes &shapes,
                                ElementSource elementsOf) {
  return Evaluator(result, shapes, elementsOf).run();
}

} // namespace tac
