// Rewrites of convolutions, matrix products, pools and means.
#include "tac/passes/rewrites/OpCatalog.h"

#include "llvm/ADT/StringSwitch.h"

namespace tac {
namespace {

using tfl::ElementType;
using tfl::OpKind;

bool allFloat32(Operation *op) {
  return isFloat32(op->getOperand(0)) && isFloat32(op->getOperand(1)) &&
         isFloat32(op->getResult(0));
}

/// Of an 8-bit tensor that is quantised.
std::optional<tfl::Quantization> quantization8(Value value) {
  if (tfl::bitWidthOf(tfl::elementTypeOf(value.getType())) != 8)
    return std::nullopt;
  return tfl::quantizationOf(value.getType());
}

/// The op's bias, or zeros if it has none.
Value biasOf(Operation *op, Emitter &emit) {
  if (Value bias = tfl::operandOrNull(op, 2))
    return bias;
  ArrayRef<int64_t> filter = dimsOf(op->getOperand(1));
  if (filter.empty() || productOf(filter) < 1)
    return nullptr;
  int64_t channels = tfl::kindOf(op) == OpKind::DepthwiseConv2D
                         ? filter.back()
                         : filter.front();
  if (isFloat32(op->getOperand(0)))
    return emit.floats(0, channels);
  std::optional<tfl::Quantization> input = quantization8(op->getOperand(0)),
                                   sums = quantization8(op->getOperand(1));
  if (!input || !sums || input->scales.size() != 1)
    return nullptr;
  for (float &scale : sums->scales)
    scale *= input->scales.front();
  llvm::fill(sums->zeroPoints, 0);
  sums->dimension = 0;
  mlir::TensorType type = tfl::tensorType(op->getContext(), ArrayRef(channels),
                                          ElementType::Int32, &*sums);
  return emit.constant(cast<RankedTensorType>(type),
                       std::string(channels * sizeof(int32_t), '\0'));
}

Replacement zeroBias(Operation *op, Emitter &emit) {
  if (tfl::operandOrNull(op, 2) || op->getNumResults() != 1)
    return {};
  return {emit.like(op, op->getResult(0).getType(),
                    {op->getOperand(0), op->getOperand(1), biasOf(op, emit)})};
}

/// A FULLY_CONNECTED as a product of [rows, depth] and [units, depth].
struct Product {
  int64_t rows, depth, units;
};

std::optional<Product> productIn(Operation *op) {
  ArrayRef<int64_t> weights = dimsOf(op->getOperand(1));
  if (op->getNumResults() != 1 || weights.size() != 2 ||
      productOf(weights) < 1 ||
      tfl::wordOption(op, "weights_format") != "DEFAULT")
    return std::nullopt;
  int64_t elements = productOf(dimsOf(op->getOperand(0)));
  return Product{elements == dynamicSize ? dynamicSize : elements / weights[1],
                 weights[1], weights[0]};
}

Replacement flattenFullyConnected(Operation *op, Emitter &emit) {
  std::optional<Product> product = productIn(op);
  if (!product || !tfl::intOption(op, "keep_num_dims"))
    return {};
  SmallVector<Value, 3> operands(op->getOperands());
  operands[0] = emit.reshape(operands[0], {product->rows, product->depth});
  return asResult(op, emit,
                  emit.like(op, resultLike(op, {product->rows, product->units}),
                            operands, emit.flag("keep_num_dims", false)));
}

/// With one scale for all weights, the two kernels round it differently.
bool isInt8PerChannel(Operation *op) {
  return tfl::isPerChannel(op->getOperand(1).getType()) &&
         llvm::all_of(
             ValueRange{op->getOperand(0), op->getOperand(1), op->getResult(0)},
             [](Value value) {
               return tfl::elementTypeOf(value.getType()) == ElementType::Int8;
             });
}

Replacement fullyConnectedToConv(Operation *op, Emitter &emit) {
  std::optional<Product> product = productIn(op);
  if (!product || !(allFloat32(op) || isInt8PerChannel(op)))
    return {};
  auto [rows, depth, units] = *product;
  Value input = emit.reshape(op->getOperand(0), {1, 1, rows, depth});
  Value filter = emit.reshape(op->getOperand(1), {units, 1, 1, depth});
  if (!filter || tfl::isConstant(filter) != tfl::isConstant(op->getOperand(1)))
    return {};
  constexpr StringLiteral activation = "fused_activation_function";
  Value conv = emit.op(
      OpKind::Conv2D, resultLike(op, {1, 1, rows, units}),
      {input, filter, biasOf(op, emit)},
      {emit.option("dilation_h_factor", 1), emit.option("dilation_w_factor", 1),
       emit.option(activation, tfl::wordOption(op, activation)),
       emit.option("padding", "VALID"), emit.option("stride_h", 1),
       emit.option("stride_w", 1)});
  return asResult(op, emit, conv);
}

/// The operand as a matrix, if it is a constant with no batch to speak of.
Value constantMatrix(Emitter &emit, Value value) {
  ArrayRef<int64_t> dims = dimsOf(value);
  if (!tfl::isConstant(value) || dims.size() < 2 ||
      productOf(dims.drop_back(2)) != 1)
    return nullptr;
  return emit.reshape(value, dims.take_back(2));
}

Replacement matMulByMatrix(Operation *op, Emitter &emit) {
  Value left = op->getOperand(0), right = op->getOperand(1);
  if (rankOf(right) <= 2 || rankOf(left) > rankOf(op->getResult(0)))
    return {};
  Shape shape(dimsOf(op->getResult(0)).take_back(rankOf(left)));
  return asResult(op, emit,
                  emit.like(op, resultLike(op, shape),
                            {left, constantMatrix(emit, right)}));
}

Value transposeConstant(Emitter &emit, Value matrix) {
  std::optional<SmallVector<float>> elements = tfl::constantFloats(matrix);
  if (!elements)
    return nullptr;
  int64_t rows = dimsOf(matrix)[0], columns = dimsOf(matrix)[1];
  SmallVector<float> moved(elements->size());
  for (auto [i, element] : llvm::enumerate(*elements))
    moved[i % columns * rows + i / columns] = element;
  return emit.floatArray(moved, {columns, rows});
}

/// A x B is the transpose of B' x A'. The transposes are spelt out, since
/// delegates may overlook `adj_x` and `adj_y` beside a constant.
Replacement swapMatMul(Operation *op, Emitter &emit) {
  Value data = op->getOperand(1);
  int64_t rank = rankOf(data);
  if (!allFloat32(op) || tfl::isConstant(data) || rank < 2 ||
      rank > rankOf(op->getResult(0)))
    return {};
  Value weights = constantMatrix(emit, op->getOperand(0));
  if (!weights)
    return {};
  auto swapped = llvm::to_vector(llvm::seq(rank));
  std::swap(swapped[rank - 1], swapped[rank - 2]);
  if (!tfl::intOption(op, "adj_x"))
    weights = transposeConstant(emit, weights);
  if (!tfl::intOption(op, "adj_y"))
    data = emit.transpose(data, swapped);
  Shape shape(dimsOf(op->getResult(0)).take_back(rank));
  std::swap(shape[rank - 1], shape[rank - 2]);
  Value product =
      emit.like(op, resultLike(op, shape), {data, weights},
                {emit.flag("adj_x", false), emit.flag("adj_y", false)});
  return asResult(op, emit, emit.transpose(product, swapped));
}

Replacement unfuseActivation(Operation *op, Emitter &emit) {
  constexpr StringLiteral option = "fused_activation_function";
  auto kind = llvm::StringSwitch<OpKind>(tfl::wordOption(op, option))
                  .Case("RELU", OpKind::Relu)
                  .Case("RELU6", OpKind::Relu6)
                  .Case("RELU_N1_TO_1", OpKind::ReluN1To1)
                  .Default(OpKind::Foreign);
  Value result = op->getResult(0);
  if (kind == OpKind::Foreign || !(isFloat32(result) || quantization8(result)))
    return {};
  return {emit.unary(kind, emit.like(op, result.getType(), op->getOperand(0),
                                     emit.option(option, "NONE")))};
}

bool isMeanOfImage(Operation *op) {
  auto axes = tfl::constantInts(op->getOperand(1));
  if (!axes || rankOf(op->getOperand(0)) != nativeRank)
    return false;
  unsigned mask = 0;
  for (int64_t axis : *axes)
    mask |= 1U << resolveAxis(axis, nativeRank).value_or(0);
  return mask == 0b0110;
}

Replacement poolWholeImage(Operation *op, Emitter &emit) {
  Value input = op->getOperand(0);
  ArrayRef<int64_t> dims = dimsOf(input);
  if (!isMeanOfImage(op) || !llvm::isUInt<31>(productOf(dims.slice(1, 2))))
    return {};
  Value pooled =
      emit.op(OpKind::AveragePool2D,
              tfl::withShape(input.getType(), {dims[0], 1, 1, dims[3]}), input,
              {emit.option("filter_height", dims[1]),
               emit.option("filter_width", dims[2]),
               emit.option("fused_activation_function", "NONE"),
               emit.option("padding", "VALID"), emit.option("stride_h", 1),
               emit.option("stride_w", 1)});
  return asResult(op, emit, pooled);
}

Replacement meanToPool(Operation *op, Emitter &emit) {
  return isFloat32(op->getOperand(0)) ? poolWholeImage(op, emit)
                                      : Replacement();
}

Replacement quantizedMeanToPool(Operation *op, Emitter &emit) {
  return quantization8(op->getOperand(0)) ? poolWholeImage(op, emit)
                                          : Replacement();
}

Replacement requantizeAfterMean(Operation *op, Emitter &emit) {
  Value input = op->getOperand(0), result = op->getResult(0);
  Type unscaled = tfl::withShape(input.getType(), dimsOf(result));
  if (!quantization8(input) || !quantization8(result) ||
      unscaled == result.getType())
    return {};
  return {emit.op(OpKind::Quantize, result.getType(),
                  emit.like(op, unscaled, {input, op->getOperand(1)}),
                  {{"qtype", mlir::TypeAttr::get(result.getType())}})};
}

} // namespace

std::vector<Rewrite> layerRewrites() {
  return {
      {"zero-bias",
       "A convolution or FULLY_CONNECTED without a bias gets zeros",
       {OpKind::Conv2D, OpKind::DepthwiseConv2D, OpKind::FullyConnected},
       zeroBias},
      {"flatten-fully-connected",
       "A FULLY_CONNECTED with keep_num_dims runs at rank 2",
       {OpKind::FullyConnected},
       flattenFullyConnected},
      {"fully-connected-to-conv",
       "A FULLY_CONNECTED, float or int8 per channel, becomes a 1x1 CONV_2D",
       {OpKind::FullyConnected},
       fullyConnectedToConv},
      {"matmul-by-matrix",
       "The constant right side of a BATCH_MATMUL loses its batch of 1",
       {OpKind::BatchMatMul},
       matMulByMatrix},
      {"swap-matmul",
       "The constant left side of a BATCH_MATMUL moves to the right",
       {OpKind::BatchMatMul},
       swapMatMul},
      {"unfuse-activation",
       "The activation of a pool becomes an op of its own",
       {OpKind::AveragePool2D, OpKind::MaxPool2D},
       unfuseActivation},
      inexact({"mean-to-pool",
               "A float MEAN over height and width becomes AVERAGE_POOL_2D",
               {OpKind::Mean},
               meanToPool}),
      inexact({"quantized-mean-to-pool",
               "An 8-bit MEAN over height and width becomes AVERAGE_POOL_2D",
               {OpKind::Mean},
               quantizedMeanToPool}),
      inexact({"requantize-after-mean",
               "An 8-bit MEAN keeps its input's scale, and QUANTIZE follows",
               {OpKind::Mean},
               requantizeAfterMean}),
  };
}

} // namespace tac
