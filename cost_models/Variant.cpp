#include "tac/cost_models/Variant.h"

#include "tac/cost_models/OpTraits.h"
#include "tac/dialect/Constants.h"

namespace tac {
namespace {

using tfl::OpKind;

/// XNNPACK runs a longer depthwise window as a grouped convolution.
constexpr uint64_t longestDepthwiseWindow = 25;

/// Of the operand that the op works on, and not of its axes or its condition.
size_t dataPosition(const OpFacts &facts) {
  switch (facts.kind) {
  case OpKind::TransposeConv:
  case OpKind::Conv3DTranspose:
    return 2;
  case OpKind::Split:
  case OpKind::Fill:
  case OpKind::Select:
  case OpKind::SelectV2:
  case OpKind::EmbeddingLookup:
    return 1;
  default:
    return 0;
  }
}

class Namer {
public:
  Namer(Operation *op, const OpFacts &facts, const OpWork &work)
      : op(op), facts(facts), work(work), data(operand(dataPosition(facts))) {}

  std::string run() {
    // A custom op that is counted as a builtin runs as that builtin, too.
    name = facts.kind == OpKind::Custom ? tfl::displayName(op)
                                        : workNameOf(tfl::infoOf(facts.kind));
    if (!data)
      return name;
    addTypes();
    addCases();
    if (auto reason = dyn_cast_or_null<StringAttr>(
            op->getDiscardableAttr(tfl::opaqueAttr)))
      add(reason);
    return std::move(name);
  }

private:
  const TensorFacts *operand(size_t position) const {
    return position < facts.operands.size() && !facts.operands[position].omitted
               ? &facts.operands[position]
               : nullptr;
  }

  const TensorFacts *matrix() const {
    const OpTraits &traits = traitsOf(facts.kind);
    return traits.hasMatrix() ? operand(traits.matrixOperand()) : nullptr;
  }

  void add(StringRef word, char separator = ' ') {
    (name += separator) += word;
  }

  void addIf(bool applies, StringRef word) {
    if (applies)
      add(word);
  }

  void addTypes() {
    add(tfl::nameOf(data->type));
    if (matrix() && matrix()->type != data->type)
      add(tfl::nameOf(matrix()->type), '*');
    if (!facts.results.empty() && facts.results[0].type != data->type)
      add(tfl::nameOf(facts.results[0].type), '>');
  }

  /// Empty unless the operand is a constant with at most a number for each
  /// axis.
  SmallVector<int64_t> parameters(unsigned position) const {
    const TensorFacts *list = operand(position);
    if (!list || tfl::elementCount(list->shape) > data->shape.size())
      return {};
    auto values = tfl::constantInts(op->getOperand(position));
    return values ? std::move(*values) : SmallVector<int64_t>();
  }

  bool isInnermost(int64_t axis) const {
    return axis == -1 || axis + 1 == int64_t(data->shape.size());
  }

  bool isDilated() const {
    return tfl::intOption(op, "dilation_h_factor") > 1 ||
           tfl::intOption(op, "dilation_w_factor") > 1;
  }

  void addCases() {
    const Geometry &geometry = work.geometry;
    addIf(matrix() && !matrix()->constant, "computed");
    if (work.isElementwise()) {
      auto isSmaller = [&](const TensorFacts &tensor) {
        return tfl::elementCount(tensor.shape) < work.output.elements;
      };
      return addIf(llvm::any_of(facts.operands, isSmaller), "broadcast");
    }
    if (work.opClass == OpClass::Reduction) {
      auto innermost = [&](int64_t axis) { return isInnermost(axis); };
      return addIf(llvm::any_of(parameters(1), innermost), "innermost");
    }
    switch (facts.kind) {
    case OpKind::DepthwiseConv2D:
      addIf(geometry.outputChannels != geometry.inputChannels, "multiplied");
      addIf(geometry.window > longestDepthwiseWindow, "long");
      return addIf(isDilated(), "dilated");
    case OpKind::Transpose: {
      SmallVector<int64_t> order = parameters(1);
      return addIf(order.empty() || !isInnermost(order.back()), "innermost");
    }
    case OpKind::StridedSlice: {
      auto skips = [](int64_t stride) { return stride != 1; };
      addIf(llvm::any_of(parameters(3), skips), "strided");
      addIf(facts.results[0].shape.size() != data->shape.size(), "reranked");
      [[fallthrough]];
    }
    case OpKind::Slice:
      return addIf(!facts.operands[1].constant, "computed");
    default:
      return;
    }
  }

  Operation *op;
  const OpFacts &facts;
  const OpWork &work;
  const TensorFacts *data;
  std::string name;
};

} // namespace

std::string variantOf(Operation *op, const OpFacts &facts, const OpWork &work) {
  return Namer(op, facts, work).run();
}

} // namespace tac
