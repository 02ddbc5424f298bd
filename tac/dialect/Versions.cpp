#include "tac/dialect/Versions.h"

#include "tac/dialect/Ops.h"
#include "tac/dialect/Types.h"

namespace tac::tfl {
namespace {

using enum OpKind;
using E = ElementType;

/// The version that first took a type of data; 0 where version 1 did.
struct TypeVersions {
  OpKind kind;
  uint8_t int8, int16, int32, int64, boolean, uint32;
};

// clang-format off
constexpr TypeVersions typeVersions[] = {
    {Abs, 2, 3, 5}, {Add, 2, 2, 0, 4}, {ArgMax, 2, 0, 0, 0, 3},
    {ArgMin, 2, 0, 0, 0, 3}, {AveragePool2D, 2, 3}, {BatchMatMul, 2, 3},
    {BatchToSpaceNd, 2, 4}, {BroadcastTo, 3, 3}, {Concatenation, 2, 3, 0, 0, 0, 4},
    {Conv2D, 3, 4}, {DepthToSpace, 2}, {DepthwiseConv2D, 3, 5},
    {Dequantize, 2, 3}, {DynamicUpdateSlice, 0, 4}, {Equal, 2, 4}, {Exp, 2, 2},
    {Fill, 3, 3, 0, 0, 2}, {FloorDiv, 3, 3}, {FloorMod, 2, 2},
    {FullyConnected, 4, 7}, {Gather, 2, 4, 0, 0, 3}, {GatherNd, 0, 3, 0, 0, 5},
    {Gelu, 2}, {Greater, 2}, {GreaterEqual, 2, 3}, {L2Normalization, 2},
    {LeakyRelu, 0, 2}, {Less, 2, 3}, {LessEqual, 2}, {Log, 2, 2},
    {Logistic, 2, 3}, {LogSoftmax, 2}, {Maximum, 2, 4}, {MaxPool2D, 2, 3},
    {Mean, 2, 3}, {Minimum, 2, 4}, {MirrorPad, 2, 3}, {Mul, 2, 4, 0, 5, 0, 7},
    {NotEqual, 2}, {Pack, 2, 3, 0, 0, 0, 4}, {Pad, 2, 3, 0, 0, 5},
    {PadV2, 2, 3, 0, 0, 5}, {Range, 0, 0, 0, 2}, {ReduceMax, 2, 3},
    {ReduceMin, 2, 3}, {ReduceProd, 2, 2}, {Relu, 2, 3}, {Relu6, 2, 3},
    {ResizeBilinear, 2, 4}, {ResizeNearestNeighbor, 2, 4},
    {ReverseV2, 3, 0, 0, 0, 2}, {Rsqrt, 2, 3}, {Select, 2, 0, 0, 0, 0, 4},
    {SelectV2, 0, 0, 0, 0, 0, 2}, {Sign, 0, 0, 2}, {Slice, 2, 4, 0, 0, 0, 6},
    {Softmax, 2, 3}, {SpaceToBatchNd, 2, 4}, {SpaceToDepth, 2}, {Split, 2, 4, 3},
    {SplitV, 2}, {SquaredDifference, 2}, {StridedSlice, 2, 0, 0, 0, 3, 7},
    {Sub, 2, 5, 0, 4}, {Sum, 2, 2}, {Svdf, 3}, {Tanh, 2, 3}, {Tile, 3},
    {TopKV2, 2, 3}, {Transpose, 2, 5, 0, 0, 3}, {TransposeConv, 2, 3},
    {Unpack, 2, 4, 0, 0, 3}};
// clang-format on

E typeAt(Operation *op, unsigned operand) {
  Value value = operandOrNull(op, operand);
  return value ? elementTypeOf(value.getType()) : E::Unknown;
}

ArrayRef<int64_t> shapeAt(Operation *op, unsigned operand) {
  Value value = operandOrNull(op, operand);
  auto type = value ? dyn_cast<RankedTensorType>(value.getType()) : nullptr;
  return type ? type.getShape() : ArrayRef<int64_t>();
}

E dataTypeOf(Operation *op) {
  switch (kindOf(op)) {
  case Split:
  case Fill:
  case Select:
  case SelectV2:
  case TransposeConv:
    return typeAt(op, 1 + (kindOf(op) == TransposeConv));
  default:
    return typeAt(op, 0);
  }
}

int versionForType(Operation *op) {
  const TypeVersions *row = llvm::find_if(
      typeVersions, [kind = kindOf(op)](auto &r) { return r.kind == kind; });
  if (row == std::end(typeVersions))
    return 0;
  switch (dataTypeOf(op)) {
  case E::Int8:
    return row->int8;
  case E::Int16:
    return row->int16;
  case E::Int32:
    return row->int32;
  case E::Int64:
    return row->int64;
  case E::Bool:
    return row->boolean;
  case E::UInt32:
    return row->uint32;
  default:
    return 0;
  }
}

/// Collects the highest of the versions whose conditions hold.
struct Highest {
  int version = 0;
  Highest &operator()(bool condition, int needed) {
    if (condition)
      version = std::max(version, needed);
    return *this;
  }
};

bool broadcastsAboveRank4(Operation *op) {
  return shapeAt(op, 0) != shapeAt(op, 1) &&
         std::max(shapeAt(op, 0).size(), shapeAt(op, 1).size()) > 4;
}

/// Quantised multiplication with a multiplier of 1 or more.
bool scalesUp(Operation *op) {
  double multiplier = 1;
  for (Value value :
       {op->getOperand(0), op->getOperand(1), Value(op->getResult(0))}) {
    std::optional<Quantization> q = quantizationOf(value.getType());
    if (!q || q->scales.empty())
      return false;
    multiplier *= value == op->getResult(0) ? 1.0 / q->scales[0] : q->scales[0];
  }
  return multiplier >= 1;
}

int versionForWeights(Operation *op) {
  bool hybrid = typeAt(op, 0) == E::Float32 && typeAt(op, 1) == E::Int8;
  bool perChannel = isPerChannel(op->getOperand(1).getType());
  bool int4 = typeAt(op, 1) == E::Int4;
  Highest need;
  switch (kindOf(op)) {
  case Conv2D: {
    ArrayRef<int64_t> input = shapeAt(op, 0), filter = shapeAt(op, 1);
    bool grouped = !input.empty() && !filter.empty() && input.back() > 0 &&
                   input.back() != filter.back();
    return need(hybrid, perChannel ? 5 : 2)(grouped, 6)(int4, 7).version;
  }
  case DepthwiseConv2D:
    return need(intOption(op, "dilation_h_factor") != 1 ||
                    intOption(op, "dilation_w_factor") != 1,
                2)(hybrid, perChannel ? 6 : 4)(int4, 7)
        .version;
  default:
    return need(wordOption(op, "weights_format") != "DEFAULT", 2)(hybrid, 3)(
               intOption(op, "keep_num_dims"), 5)(op->getNumOperands() == 2, 6)(
               op->getOperand(1).getDefiningOp() &&
                   op->getOperand(1).getDefiningOp()->getAttr("s_param"),
               8)(hybrid && intOption(op, "asymmetric_quantize_inputs"),
                  9)(int4, 10)(hybrid && perChannel, 12)
        .version;
  }
}

int versionForFeatures(Operation *op) {
  size_t rank = shapeAt(op, 0).size();
  E type = dataTypeOf(op);
  bool isString = type == E::String;
  auto set = [&](StringRef option) { return intOption(op, option) != 0; };
  Highest need;
  switch (kindOf(op)) {
  case Conv2D:
  case DepthwiseConv2D:
  case FullyConnected:
    return versionForWeights(op);
  case TransposeConv:
    need(bool(operandOrNull(op, 3)),
         3)(wordOption(op, "fused_activation_function") != "NONE", 4);
    break;
  case Add:
    need(type == E::Int16 && !set("pot_scale_int16"), 3);
    break;
  case Mul:
    need(scalesUp(op), 3)(type == E::Complex64, 6);
    break;
  case Sub:
  case Maximum:
  case Minimum:
    need(broadcastsAboveRank4(op), 3);
    break;
  case Div:
    need(broadcastsAboveRank4(op), 2);
    break;
  case FloorDiv:
    need(type == E::Float32, 2);
    break;
  case BatchMatMul:
    need(typeAt(op, 0) == E::Float32 && typeAt(op, 1) == E::Int8 &&
             set("asymmetric_quantize_inputs"),
         4);
    break;
  case Transpose:
    need(rank > 4, 4)(rank > 5, 6);
    break;
  case Pad:
  case PadV2:
    need(rank > 4, 4);
    break;
  case Slice:
    need(isString, 3)(rank > 4, 5);
    break;
  case StridedSlice:
    need(rank > 4, 4)(isString, 5)(set("ellipsis_mask") || set("new_axis_mask"),
                                   6)(set("offset"), 8);
    break;
  case Select:
    need(rank > 4, 3);
    break;
  case SpaceToBatchNd:
  case BatchToSpaceNd:
    need(rank != 4 && rank != 0, 3);
    break;
  case ResizeBilinear:
    need(set("half_pixel_centers"), 3);
    break;
  case ResizeNearestNeighbor:
    need(set("half_pixel_centers") || set("align_corners"), 3);
    break;
  case Gather:
    need(set("batch_dims"), 5)(typeAt(op, 1) == E::Int16, 6)(type == E::Int4,
                                                             7);
    break;
  case GatherNd:
  case Tile:
  case Fill:
    need(isString, 2);
    break;
  case Equal:
  case NotEqual:
    need(isString, 3);
    break;
  case Dequantize:
    need(type == E::Float16, 3)(isPerChannel(op->getOperand(0).getType()),
                                5)(type == E::Int4, 6);
    break;
  case Quantize:
    need(elementTypeOf(op->getResult(0).getType()) == E::Int16,
         2)(isPerChannel(op->getResult(0).getType()), 3);
    break;
  case Lstm:
  case UnidirectionalSequenceLstm:
    need(wordOption(op, "kernel_type") == "BASIC",
         2)(type == E::Float32 && typeAt(op, 2) == E::Int8,
            (kindOf(op) == Lstm ? 3 : 2) + set("asymmetric_quantize_inputs"));
    break;
  case BasicLstm:
  case BroadcastTo:
    // BROADCAST_TO has no kernel of version 1.
    return 2;
  case FakeQuant:
    need(set("narrow_range"), 2);
    break;
  case Where:
    need(type != E::Bool, 2);
    break;
  default:
    break;
  }
  return need.version;
}

} // namespace

int requiredVersion(Operation *op) {
  return std::max({1, versionForType(op), versionForFeatures(op)});
}

int versionOf(Operation *op) {
  if (int version = originOf(op).version)
    return version;
  if (auto stated = dyn_cast_or_null<mlir::IntegerAttr>(
          op->getDiscardableAttr(versionAttr)))
    return stated.getValue().getLimitedValue(INT32_MAX);
  return requiredVersion(op);
}

} // namespace tac::tfl
