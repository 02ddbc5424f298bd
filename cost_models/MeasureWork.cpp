#include "tac/cost_models/MeasureWork.h"

#include "tac/cost_models/CountWork.h"
#include "tac/cost_models/OpTraits.h"
#include "tac/cost_models/Variant.h"
#include "tac/cost_models/WorkInterface.h"
#include "tac/dialect/Constants.h"
#include "tac/dialect/Types.h"

#include "llvm/ADT/StringSwitch.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(tac::WorkInterface)

namespace tac {
namespace {

using tfl::OpKind;

TensorFacts factsOf(Value value, const Shapes &shapes) {
  if (isa<mlir::NoneType>(value.getType()))
    return {.omitted = true};
  return {shapes.of(value), tfl::elementTypeOf(value.getType())};
}

/// Makes `axis`, counted from the end if negative, the last of one tensor.
void moveLast(SmallVectorImpl<TensorFacts> &tensors, size_t position,
              int64_t axis) {
  if (position >= tensors.size())
    return;
  Shape &shape = tensors[position].shape;
  int64_t rank = shape.size();
  if (axis < -rank || axis >= rank)
    return;
  int64_t *moved = shape.begin() + (axis < 0 ? axis + rank : axis);
  std::rotate(moved, moved + 1, shape.end());
}

/// The product of sizes that come from options, and so may be anything.
uint64_t spanOf(ArrayRef<int64_t> sizes) {
  bool valid = llvm::all_of(sizes, [](int64_t size) { return size > 0; });
  return valid ? tfl::elementCount(sizes) : 1;
}

uint64_t contractedSpan(Operation *op, ArrayRef<int64_t> left) {
  Shape sizes;
  for (int64_t axis : tfl::listOption(op, "lhs_contracting_dimensions"))
    if (uint64_t(axis) < left.size())
      sizes.push_back(left[axis]);
  return spanOf(sizes);
}

/// Reads what the shapes of a builtin op do not tell.
void readOptions(Operation *op, OpFacts &facts) {
  auto option = [&](StringRef name) { return tfl::intOption(op, name); };
  switch (facts.kind) {
  case OpKind::AveragePool2D:
  case OpKind::MaxPool2D:
  case OpKind::L2Pool2D:
    facts.span = spanOf({option("filter_height"), option("filter_width")});
    [[fallthrough]];
  case OpKind::Conv2D:
  case OpKind::DepthwiseConv2D:
    facts.stride = spanOf(std::max(option("stride_h"), option("stride_w")));
    return;
  case OpKind::Conv3D:
    facts.stride = spanOf(option("stride_w"));
    return moveLast(facts.operands, 1, -2);
  case OpKind::LocalResponseNormalization:
    facts.span = 2 * uint64_t(uint32_t(option("radius"))) + 1;
    return;
  case OpKind::ReduceWindow:
    if (Value window = tfl::operandOrNull(op, 2))
      if (auto sizes = tfl::constantInts(window))
        facts.span = spanOf(*sizes);
    return;
  case OpKind::StablehloReduceWindow:
    facts.span = spanOf(tfl::listOption(op, "window_dimensions"));
    return;
  case OpKind::StablehloDotGeneral:
    if (!facts.operands.empty())
      facts.span = contractedSpan(op, facts.operands[0].shape);
    return;
  case OpKind::StablehloConvolution:
    moveLast(facts.operands, 0, option("input_feature_dimension"));
    moveLast(facts.operands, 1, option("kernel_input_feature_dimension"));
    return moveLast(facts.results, 0, option("output_feature_dimension"));
  default:
    return;
  }
}

/// Describes one of TensorFlow's ops as the builtin that does the same.
void translateForeign(Operation *op, OpFacts &facts) {
  facts.kind = llvm::StringSwitch<OpKind>(op->getName().getStringRef())
                   .Case("tf.Conv2D", OpKind::Conv2D)
                   .Case("tf.DepthwiseConv2dNative", OpKind::DepthwiseConv2D)
                   .Case("tf.MatMul", OpKind::BatchMatMul)
                   .Default(OpKind::Foreign);
  if (traitsOf(facts.kind).count != Count::Filter)
    return;
  moveLast(facts.operands, 1, -2);
  if (tfl::wordOption(op, "data_format") == "NCHW") {
    moveLast(facts.operands, 0, 1);
    moveLast(facts.results, 0, 1);
  }
  for (int64_t stride : tfl::listOption(op, "strides"))
    facts.stride = std::max(facts.stride, spanOf(stride));
}

/// MediaPipe's transposed convolution is a custom op, but too dear to guess at.
void translateCustom(Operation *op, OpFacts &facts) {
  if (tfl::displayName(op) != "Convolution2DTransposeBias" ||
      facts.operands.size() != 3)
    return;
  facts.kind = OpKind::TransposeConv;
  facts.operands.insert(facts.operands.begin() + 2, {.omitted = true});
  std::swap(facts.operands[0], facts.operands[2]);
}

} // namespace

OpWork measureWork(Operation *op, const Shapes &shapes) {
  const tfl::OpInfo *info = tfl::infoOf(op);
  OpFacts facts{.kind = info ? info->kind : OpKind::Foreign};
  bool assumed = false;
  auto describe = [&](Value value) {
    TensorFacts tensor = factsOf(value, shapes);
    assumed |= !tensor.omitted && shapes.certainty(value) != Certainty::Fixed;
    return tensor;
  };
  for (Value operand : op->getOperands())
    facts.operands.emplace_back(describe(operand)).constant =
        tfl::isConstant(operand);
  for (Value result : op->getResults())
    facts.results.push_back(describe(result));

  if (!info)
    translateForeign(op, facts);
  else if (info->kind == OpKind::Custom)
    translateCustom(op, facts);
  else
    readOptions(op, facts);

  OpWork work = countWork(facts);
  work.assumedShape = assumed;
  work.isUnsigned =
      op->getNumResults() &&
      tfl::elementTypeOf(op->getResult(0).getType()) == tfl::ElementType::UInt8;
  work.name = info ? workNameOf(*info) : op->getName().getStringRef();
  if (info)
    work.variant = variantOf(op, facts, work);
  if (auto described = info ? nullptr : dyn_cast<WorkInterface>(op))
    described.describeWork(shapes, work);
  return work;
}

} // namespace tac
