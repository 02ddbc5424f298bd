#include "tac/dialect/OpShapes.h"

#include "llvm/ADT/StringSwitch.h"

namespace tac {
namespace {

using tfl::OpKind;

Number slide(const OpShapes &op, Number size, Number window, int64_t stride,
             int64_t dilation) {
  if (tfl::wordOption(op.op, "padding") == "SAME")
    return (size + stride - 1) / stride;
  return (size + stride - (window - 1) * dilation - 1) / stride;
}

MaybeSizes convolution(const OpShapes &op) {
  Numbers input = op.sizes(0), filter = op.sizes(1);
  if (input.size() != 4 || filter.size() != 4)
    return std::nullopt;
  return Numbers{input[0],
                 slide(op, input[1], filter[1], op.option("stride_h"),
                       op.option("dilation_h_factor")),
                 slide(op, input[2], filter[2], op.option("stride_w"),
                       op.option("dilation_w_factor")),
                 filter[tfl::kindOf(op.op) == OpKind::Conv2D ? 0 : 3]};
}

MaybeSizes convolution3D(const OpShapes &op) {
  Numbers sizes = op.sizes(0), filter = op.sizes(1);
  if (sizes.size() != 5 || filter.size() != 5)
    return std::nullopt;
  for (auto [i, axis] : llvm::enumerate(StringRef("dhw")))
    sizes[i + 1] = slide(
        op, sizes[i + 1], filter[i], op.option(std::string("stride_") + axis),
        op.option(std::string("dilation_") + axis + "_factor"));
  sizes[4] = filter[4];
  return sizes;
}

MaybeSizes tensorFlowConvolution(const OpShapes &op) {
  Numbers sizes = op.sizes(0), filter = op.sizes(1);
  SmallVector<int64_t> strides = tfl::listOption(op.op, "strides"),
                       dilations = tfl::listOption(op.op, "dilations"),
                       pads = tfl::listOption(op.op, "explicit_paddings");
  if (sizes.size() != 4 || filter.size() != 4 || strides.size() != 4)
    return std::nullopt;
  dilations.resize(4, 1);
  pads.resize(8, 0);
  bool channelsFirst = tfl::wordOption(op.op, "data_format") == "NCHW";
  for (unsigned i : {0, 1}) {
    unsigned axis = i + (channelsFirst ? 2 : 1);
    sizes[axis] = slide(op, sizes[axis] + pads[2 * axis] + pads[2 * axis + 1],
                        filter[i], strides[axis], dilations[axis]);
  }
  bool isDepthwise = op.op->getName().getStringRef() != "tf.Conv2D";
  sizes[channelsFirst ? 1 : 3] =
      isDepthwise ? filter[2] * filter[3] : filter[3];
  return sizes;
}

MaybeSizes pool(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  if (sizes.size() != 4)
    return std::nullopt;
  sizes[1] =
      slide(op, sizes[1], op.option("filter_height"), op.option("stride_h"), 1);
  sizes[2] =
      slide(op, sizes[2], op.option("filter_width"), op.option("stride_w"), 1);
  return sizes;
}

MaybeSizes resize(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  MaybeSizes plane = op.values(1);
  if (sizes.size() != 4 || !plane || plane->size() != 2)
    return std::nullopt;
  for (auto [i, size] : llvm::enumerate(*plane))
    sizes[i + 1] = size.trust == Trust::Guessed
                       ? sizes[i + 1].atMost(Trust::Guessed)
                       : size;
  return sizes;
}

MaybeSizes moveDepth(const OpShapes &op) {
  Numbers in = op.sizes(0);
  Number block = op.option("block_size");
  if (in.size() != 4)
    return std::nullopt;
  if (tfl::kindOf(op.op) == OpKind::SpaceToDepth)
    return Numbers{in[0], in[1] / block, in[2] / block, in[3] * block * block};
  return Numbers{in[0], in[1] * block, in[2] * block, in[3] / block / block};
}

MaybeSizes moveBatch(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  MaybeSizes blocks = op.values(1), edges = op.values(2);
  if (!blocks || !edges || blocks->size() >= sizes.size() ||
      edges->size() != 2 * blocks->size())
    return std::nullopt;
  bool toBatch = tfl::kindOf(op.op) == OpKind::SpaceToBatchNd;
  for (auto [i, block] : llvm::enumerate(*blocks)) {
    Number edge = (*edges)[2 * i] + (*edges)[2 * i + 1];
    Number &size = sizes[i + 1];
    size = toBatch ? (size + edge) / block : size * block - edge;
    sizes[0] = toBatch ? sizes[0] * block : sizes[0] / block;
  }
  return sizes;
}

MaybeSizes fullyConnected(const OpShapes &op) {
  Numbers sizes = op.sizes(0), filter = op.sizes(1);
  if (sizes.empty() || filter.size() != 2)
    return std::nullopt;
  if (op.option("keep_num_dims")) {
    sizes.back() = filter[0];
    return sizes;
  }
  Number rows = product(sizes) / filter[1];
  if (provedDifference(rows * filter[1], product(sizes)).value_or(0) != 0)
    return std::nullopt;
  return Numbers{rows, filter[0]};
}

MaybeSizes matrixProduct(const OpShapes &op) {
  Numbers left = op.sizes(0), right = op.sizes(1);
  if (left.size() < 2 || right.size() < 2)
    return std::nullopt;
  bool isBuiltin = tfl::infoOf(op.op);
  Number rows =
      left.end()[op.option(isBuiltin ? "adj_x" : "transpose_a") ? -1 : -2];
  Number columns =
      right.end()[op.option(isBuiltin ? "adj_y" : "transpose_b") ? -2 : -1];
  left.pop_back_n(2);
  right.pop_back_n(2);
  MaybeSizes sizes = broadcast(left, right);
  if (sizes)
    sizes->append({rows, columns});
  return sizes;
}

/// The input's shape, with a last axis that is a dimension of some weights.
template <unsigned Weights, unsigned Axis>
MaybeSizes recurrent(const OpShapes &op) {
  Numbers sizes = op.sizes(0), weights = op.sizes(Weights);
  if (sizes.empty() || weights.size() != 2)
    return std::nullopt;
  sizes.back() = tfl::kindOf(op.op) == OpKind::Svdf
                     ? weights[Axis] / op.option("rank")
                     : weights[Axis];
  return sizes;
}

MaybeSizes realFourier(const OpShapes &op) {
  Numbers sizes = op.sizes(0);
  MaybeSizes lengths = op.values(1);
  if (sizes.size() < 2 || !lengths || lengths->size() != 2)
    return std::nullopt;
  sizes.pop_back_n(2);
  sizes.append({lengths->front(), lengths->back() / 2 + 1});
  return sizes;
}

} // namespace

MaybeSizes broadcast(Numbers left, Numbers right) {
  if (left.size() < right.size())
    std::swap(left, right);
  for (auto [size, other] :
       llvm::zip(llvm::reverse(left), llvm::reverse(right))) {
    if (size.isProved() && other.isProved() && size.value != other.value &&
        size.value != 1 && other.value != 1)
      return std::nullopt;
    // A size other than 1 settles the matter, as far as it can be trusted.
    if (size.value == 1 && other.value == 1)
      size = size.atMost(other.trust);
    else if (size.value == 1 || (other.value != 1 && other.trust < size.trust))
      size = other;
  }
  return left;
}

LayerRule layerRuleOf(Operation *op) {
  switch (tfl::kindOf(op)) {
  case OpKind::Conv2D:
  case OpKind::DepthwiseConv2D:
    return convolution;
  case OpKind::Conv3D:
    return convolution3D;
  case OpKind::AveragePool2D:
  case OpKind::MaxPool2D:
  case OpKind::L2Pool2D:
    return pool;
  case OpKind::ResizeBilinear:
  case OpKind::ResizeNearestNeighbor:
    return resize;
  case OpKind::SpaceToDepth:
  case OpKind::DepthToSpace:
    return moveDepth;
  case OpKind::SpaceToBatchNd:
  case OpKind::BatchToSpaceNd:
    return moveBatch;
  case OpKind::FullyConnected:
    return op->getNumResults() == 1 ? fullyConnected : nullptr;
  case OpKind::BatchMatMul:
    return matrixProduct;
  case OpKind::Lstm:
  case OpKind::UnidirectionalSequenceLstm:
    return op->getNumResults() == 1 && op->getNumOperands() > 8
               ? recurrent<8, 1>
               : nullptr;
  case OpKind::Rnn:
  case OpKind::UnidirectionalSequenceRnn:
  case OpKind::Svdf:
    return op->getNumResults() == 1 ? recurrent<1, 0> : nullptr;
  case OpKind::Rfft2D:
    return realFourier;
  case OpKind::Foreign:
    if (op->getNumOperands() != 2 || op->getNumResults() != 1)
      return nullptr;
    return llvm::StringSwitch<LayerRule>(op->getName().getStringRef())
        .Case("tf.Conv2D", tensorFlowConvolution)
        .Case("tf.DepthwiseConv2dNative", tensorFlowConvolution)
        .Case("tf.MatMul", matrixProduct)
        .Default(nullptr);
  default:
    return nullptr;
  }
}

} // namespace tac
