#include "tac/dialect/ShapeRules.h"

#include "tac/dialect/OpShapes.h"
#include "tac/dialect/Slicing.h"
#include "tac/dialect/Types.h"

namespace tac {
namespace {

using tfl::OpKind;

Numbers joined(ArrayRef<Number> first, ArrayRef<Number> second) {
  Numbers all(first);
  all.append(second.begin(), second.end());
  return all;
}

MaybeSizes broadcastAll(const OpShapes &op) {
  MaybeSizes sizes = op.sizes(0);
  for (unsigned i = 1; sizes && i < op.op->getNumOperands(); ++i)
    sizes = broadcast(std::move(*sizes), op.sizes(i));
  return sizes;
}

MaybeSizes reshapeTarget(const OpShapes &op) {
  // LiteRT reads the operand only if it is a list of int32.
  Value operand = tfl::operandOrNull(op.op, 1);
  if (operand && op.sizes(1).size() == 1 &&
      tfl::elementTypeOf(operand.getType()) == tfl::ElementType::Int32)
    return op.values(1);
  SmallVector<int64_t> option = tfl::listOption(op.op, "new_shape");
  // Old converters wrote a scalar's shape as [0].
  if (option.size() == 1 && option.front() == 0)
    return Numbers();
  return Numbers(option.begin(), option.end());
}

MaybeSizes reshape(const OpShapes &op) {
  MaybeSizes sizes = reshapeTarget(op);
  if (!sizes)
    return std::nullopt;
  Number total = product(op.sizes(0));
  Number *open = llvm::find_if(*sizes, [](Number n) { return n.value == -1; });
  if (open == sizes->end())
    open = llvm::find_if(*sizes,
                         [](Number n) { return n.trust == Trust::Guessed; });
  if (open != sizes->end()) {
    open->value = 1;
    *open = total / product(*sizes);
  }
  if (provedDifference(product(*sizes), total).value_or(0) != 0)
    return std::nullopt;
  return sizes;
}

MaybeSizes withAxis(Numbers sizes, Number axis, Number size) {
  std::optional<unsigned> position = axisIn(axis, sizes.size() + 1);
  if (!position)
    return std::nullopt;
  sizes.insert(sizes.begin() + *position, size);
  return sizes;
}

MaybeSizes withoutAxes(const Numbers &input, ArrayRef<Number> axes,
                       bool leaveOnes) {
  SmallVector<bool, 8> isNamed(input.size());
  for (Number axis : axes) {
    std::optional<unsigned> position = axisIn(axis, input.size());
    if (position)
      isNamed[*position] = true;
    else if (!input.empty())
      return std::nullopt;
  }
  Numbers sizes;
  for (auto [size, named] : llvm::zip(input, isNamed))
    if (!named || leaveOnes)
      sizes.push_back((named ? Number(1) : size).atMost(worstOf(axes)));
  return sizes;
}

RuleOutcome outcomeOf(MaybeSizes sizes, unsigned copies = 1) {
  RuleOutcome outcome;
  if (sizes)
    outcome.results.assign(copies, {std::move(*sizes)});
  return outcome;
}

RuleOutcome squeeze(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  SmallVector<int64_t> axes = tfl::listOption(op.op, "squeeze_dims");
  if (!axes.empty())
    return outcomeOf(
        withoutAxes(sizes, llvm::to_vector_of<Number>(axes), false));
  // Which axes go depends on their sizes.
  Trust rank = worstOf(sizes);
  llvm::erase_if(sizes, [](Number size) { return size.value == 1; });
  return {true, {{sizes, rank}}};
}

MaybeSizes reduce(const OpShapes &op) {
  MaybeSizes axes = op.values(1);
  return axes ? withoutAxes(op.sizes(0), *axes, op.option("keep_dims"))
              : std::nullopt;
}

MaybeSizes concatenate(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  std::optional<unsigned> axis = axisIn(op.option("axis"), sizes.size());
  for (unsigned operand = 1; axis && operand < op.op->getNumOperands();
       ++operand) {
    Numbers others = op.sizes(operand);
    if (others.size() != sizes.size())
      return std::nullopt;
    for (auto [i, size, other] : llvm::enumerate(sizes, others))
      if (i == *axis)
        size = size + other;
      else if (provedDifference(size, other).value_or(0) != 0)
        return std::nullopt;
      else if (other.trust < size.trust)
        size = other;
  }
  return axis ? MaybeSizes(sizes) : std::nullopt;
}

MaybeSizes transpose(const OpShapes &op) {
  std::optional<Shape> permutation = permutationOf(op.op, op.shapes);
  if (!permutation)
    return std::nullopt;
  Numbers input = op.sizes(0);
  return llvm::map_to_vector<4>(*permutation,
                                [&](int64_t axis) { return input[axis]; });
}

MaybeSizes padOrTile(const OpShapes &op) {
  bool tiles = tfl::kindOf(op.op) == OpKind::Tile;
  Numbers sizes = op.sizes(0);
  MaybeSizes amounts = op.values(1);
  if (!amounts || amounts->size() != sizes.size() * (tiles ? 1 : 2))
    return std::nullopt;
  for (auto [i, size] : llvm::enumerate(sizes))
    size = tiles ? size * (*amounts)[i]
                 : size + (*amounts)[2 * i] + (*amounts)[2 * i + 1];
  return sizes;
}

MaybeSizes gather(const OpShapes &op) {
  Numbers table = op.sizes(0), indices = op.sizes(1);
  std::optional<unsigned> axis = axisIn(op.option("axis"), table.size());
  int64_t batch = op.option("batch_dims");
  if (batch < 0)
    batch += indices.size();
  if (!axis || batch < 0 || batch > std::ssize(indices))
    return std::nullopt;
  return joined(joined(ArrayRef(table).take_front(*axis),
                       ArrayRef(indices).drop_front(batch)),
                ArrayRef(table).drop_front(*axis + 1));
}

/// `rows`, then what is left of a table once `indexed` axes have been chosen.
MaybeSizes rowsOf(ArrayRef<Number> rows, const Numbers &table, Number indexed) {
  if (indexed.value < 0 || indexed.value > std::ssize(table))
    return std::nullopt;
  return joined(rows, ArrayRef(table).drop_front(indexed.value));
}

MaybeSizes gatherNd(const OpShapes &op) {
  Numbers indices = op.sizes(1);
  if (indices.empty() || indices.back().trust > Trust::Declared)
    return std::nullopt;
  return rowsOf(ArrayRef(indices).drop_back(), op.sizes(0), indices.back());
}

MaybeSizes topK(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  if (sizes.empty())
    return std::nullopt;
  sizes.back() = scalarOperand(op.op, 1, op.shapes);
  return sizes;
}

MaybeSizes range(const OpShapes &op) {
  if (tfl::isFloat(tfl::elementTypeOf(op.op->getOperand(0).getType())))
    return Numbers{{1, Trust::Guessed}};
  Number length =
      scalarOperand(op.op, 1, op.shapes) - scalarOperand(op.op, 0, op.shapes);
  Number step = scalarOperand(op.op, 2, op.shapes);
  if (step.value < 0)
    return Numbers{(0 - length - step - 1) / (0 - step)};
  return Numbers{(length + step - 1) / step};
}

/// As many as there could be, so that the guess is never too cheap.
Number upTo(const Numbers &sizes) {
  return product(sizes).atMost(Trust::Guessed);
}

RuleOutcome slices(const OpShapes &op) {
  RuleOutcome outcome;
  for (Slicing &slicing : slicingsOf(op.op, op.shapes))
    outcome.results.push_back({std::move(slicing.shape)});
  return outcome;
}

RuleOutcome applyOtherRule(const OpShapes &op) {
  auto scalar = [&](unsigned i) { return scalarOperand(op.op, i, op.shapes); };
  auto rankOf = [&](unsigned i) { return Number(op.sizes(i).size()); };
  switch (tfl::kindOf(op.op)) {
  case OpKind::Bucketize:
  case OpKind::Cumsum:
  case OpKind::Densify:
  case OpKind::DynamicUpdateSlice:
  case OpKind::L2Normalization:
  case OpKind::LocalResponseNormalization:
  case OpKind::LogSoftmax:
  case OpKind::MatrixSetDiag:
  case OpKind::ReverseSequence:
  case OpKind::ReverseV2:
  case OpKind::Softmax:
  case OpKind::ZerosLike:
    return outcomeOf(op.sizes(0));
  case OpKind::Select:
  case OpKind::HashtableFind:
    return outcomeOf(op.sizes(1));
  case OpKind::Fill:
  case OpKind::RandomStandardNormal:
  case OpKind::RandomUniform:
  case OpKind::TransposeConv:
  case OpKind::Conv3DTranspose:
    return outcomeOf(op.values(0));
  case OpKind::BroadcastTo:
  case OpKind::SparseToDense:
    return outcomeOf(op.values(1));
  case OpKind::ScatterNd:
    return outcomeOf(op.values(2));
  case OpKind::Reshape:
    return outcomeOf(reshape(op));
  case OpKind::Squeeze:
    return squeeze(op);
  case OpKind::ExpandDims:
    return outcomeOf(withAxis(op.sizes(0), scalar(1), 1));
  case OpKind::Pack:
    return outcomeOf(
        withAxis(op.sizes(0), op.option("axis"), op.op->getNumOperands()));
  case OpKind::OneHot:
    return outcomeOf(withAxis(op.sizes(0), op.option("axis"), scalar(1)));
  case OpKind::ArgMax:
  case OpKind::ArgMin:
    return outcomeOf(reduce(op));
  case OpKind::Concatenation:
    return outcomeOf(concatenate(op));
  case OpKind::Transpose:
    return outcomeOf(transpose(op));
  case OpKind::Pad:
  case OpKind::PadV2:
  case OpKind::MirrorPad:
  case OpKind::Tile:
    return outcomeOf(padOrTile(op));
  case OpKind::Gather:
    return outcomeOf(gather(op));
  case OpKind::GatherNd:
    return outcomeOf(gatherNd(op));
  case OpKind::EmbeddingLookup:
    return outcomeOf(rowsOf(op.sizes(0), op.sizes(1), 1));
  case OpKind::UnsortedSegmentMax:
  case OpKind::UnsortedSegmentMin:
  case OpKind::UnsortedSegmentProd:
  case OpKind::UnsortedSegmentSum:
    return outcomeOf(rowsOf(scalar(2), op.sizes(0), rankOf(1)));
  case OpKind::SegmentSum:
    return outcomeOf(rowsOf(upTo(op.sizes(1)), op.sizes(0), 1));
  case OpKind::TopKV2:
    return outcomeOf(topK(op), 2);
  case OpKind::Range:
    return outcomeOf(range(op));
  case OpKind::Shape:
    return outcomeOf(Numbers{rankOf(0)});
  case OpKind::Rank:
    return outcomeOf(Numbers());
  case OpKind::BroadcastArgs:
    return outcomeOf(Numbers{
        std::max(product(op.sizes(0)), product(op.sizes(1)),
                 [](Number a, Number b) { return a.value < b.value; })});
  case OpKind::Where:
    return outcomeOf(Numbers{upTo(op.sizes(0)), rankOf(0)});
  case OpKind::Unique:
    return {true, {{{upTo(op.sizes(0))}}, {op.sizes(0)}}};
  default:
    return {/*hasRule=*/false};
  }
}

} // namespace

bool isElementwise(OpKind kind) {
  using enum tfl::OpKind;
  static constexpr auto table = [] {
    std::array<bool, 256> listed{};
    for (OpKind elementwise : {Abs,
                               Add,
                               AddN,
                               Atan2,
                               BitwiseXor,
                               Cast,
                               Ceil,
                               ComplexAbs,
                               Cos,
                               Dequantize,
                               Div,
                               Elu,
                               Equal,
                               Exp,
                               FakeQuant,
                               Floor,
                               FloorDiv,
                               FloorMod,
                               Gelu,
                               Greater,
                               GreaterEqual,
                               HardSwish,
                               Imag,
                               LeakyRelu,
                               Less,
                               LessEqual,
                               Log,
                               LogicalAnd,
                               LogicalNot,
                               LogicalOr,
                               Logistic,
                               Maximum,
                               Minimum,
                               Mul,
                               Neg,
                               NotEqual,
                               Pow,
                               Prelu,
                               Quantize,
                               Real,
                               Relu,
                               Relu0To1,
                               Relu6,
                               ReluN1To1,
                               RightShift,
                               Round,
                               Rsqrt,
                               SelectV2,
                               Sign,
                               Sin,
                               Sqrt,
                               Square,
                               SquaredDifference,
                               Sub,
                               Tanh})
      listed[static_cast<size_t>(elementwise)] = true;
    return listed;
  }();
  auto code = static_cast<size_t>(kind);
  return code < table.size() && table[code];
}

bool isReshaping(OpKind kind) {
  return kind == OpKind::Reshape || kind == OpKind::Squeeze ||
         kind == OpKind::ExpandDims;
}

bool isReduction(OpKind kind) {
  return llvm::is_contained({OpKind::Mean, OpKind::Sum, OpKind::ReduceProd,
                             OpKind::ReduceMax, OpKind::ReduceMin,
                             OpKind::ReduceAny, OpKind::ReduceAll},
                            kind);
}

std::optional<Shape> permutationOf(Operation *op, const Shapes &shapes) {
  std::optional<Numbers> axes = shapes.values(op->getOperand(1));
  if (!axes || worstOf(*axes) != Trust::Proved ||
      axes->size() != shapes.dimensions(op->getOperand(0)).sizes.size())
    return std::nullopt;
  Shape permutation;
  for (Number given : *axes) {
    std::optional<unsigned> axis = axisIn(given, axes->size());
    if (!axis || llvm::is_contained(permutation, *axis))
      return std::nullopt;
    permutation.push_back(*axis);
  }
  return permutation;
}

RuleOutcome applyShapeRule(Operation *op, const Shapes &shapes) {
  OpShapes view{op, shapes};
  OpKind kind = tfl::kindOf(op);
  if (tfl::isOpaque(op))
    return {/*hasRule=*/false};
  if (isElementwise(kind))
    return outcomeOf(broadcastAll(view));
  if (LayerRule rule = layerRuleOf(op))
    return outcomeOf(rule(view));
  if (isReduction(kind))
    return outcomeOf(reduce(view));
  return slicedOperand(op) ? slices(view) : applyOtherRule(view);
}

} // namespace tac
