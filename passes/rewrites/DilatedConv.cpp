// SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND as one convolution.

#include "tac/dialect/ShapeRules.h"
#include "tac/dialect/Types.h"
#include "tac/passes/rewrites/GraphPatterns.h"

namespace tac {
namespace {

using tfl::OpKind;

struct Chain {
  Operation *toBatch = nullptr, *convolution = nullptr, *toSpace = nullptr;
  /// For a convolution of one dimension: the axis of size 1 that it is given.
  std::optional<unsigned> spareAxis;
};

/// For height and width.
struct Spacing {
  Shape dilations;
  /// Before and after each, net of what is cropped again.
  Shape padding;
};

/// The axis of size 1, 1 or 2, that `wide` has beyond those of `narrow`.
std::optional<unsigned> spareAxisOf(Value wide, Value narrow) {
  for (unsigned axis : {1, 2}) {
    Shape dims(dimsOf(narrow));
    dims.insert(dims.begin() + std::min<size_t>(axis, dims.size()), 1);
    if (dims.size() == 4 && ArrayRef(dims) == dimsOf(wide) &&
        !llvm::is_contained(ArrayRef(dims).drop_front(), dynamicSize))
      return axis;
  }
  return std::nullopt;
}

std::optional<Chain> findChain(Operation *toSpace, const GraphScope &scope) {
  auto before = [&](Operation *op) -> Operation * {
    if (!op || op->getNumOperands() == 0 || !op->getOperand(0).hasOneUse())
      return nullptr;
    Operation *producer = op->getOperand(0).getDefiningOp();
    return scope.mayTouch(producer) ? producer : nullptr;
  };
  auto keepsElements = [](Operation *op) {
    return op && haveSameElements(op->getOperand(0), op->getResult(0));
  };
  auto reshapes = [&](Operation *op) {
    return isReshaping(tfl::kindOf(op)) && keepsElements(op) &&
           scope.mayReshape(op);
  };
  Chain chain{before(before(toSpace)), before(toSpace), toSpace};
  if (Operation *squeeze = chain.convolution; reshapes(squeeze)) {
    chain.convolution = before(squeeze);
    Operation *expand = before(chain.convolution);
    if (!reshapes(expand))
      return std::nullopt;
    chain.toBatch = before(expand);
    chain.spareAxis = spareAxisOf(expand->getResult(0), expand->getOperand(0));
    if (!chain.spareAxis || dimsOf(squeeze->getOperand(0)).size() != 4 ||
        dimsOf(squeeze->getOperand(0))[*chain.spareAxis] != 1 ||
        !spareAxisOf(squeeze->getOperand(0), squeeze->getResult(0)))
      return std::nullopt;
  }
  OpKind kind = tfl::kindOf(chain.convolution);
  if (tfl::kindOf(chain.toBatch) != OpKind::SpaceToBatchNd ||
      (kind != OpKind::Conv2D && kind != OpKind::DepthwiseConv2D) ||
      !keepsElements(chain.toBatch) || !keepsElements(toSpace))
    return std::nullopt;
  return chain;
}

bool isPlain(Operation *convolution) {
  // A hybrid kernel quantises each image of the batch on its own scale.
  auto isFloat = [&](unsigned operand) {
    return tfl::isFloat(
        tfl::elementTypeOf(convolution->getOperand(operand).getType()));
  };
  return isFloat(0) == isFloat(1) &&
         tfl::wordOption(convolution, "padding") == "VALID" &&
         llvm::all_of(std::array{"stride_h", "stride_w", "dilation_h_factor",
                                 "dilation_w_factor"},
                      [&](StringRef name) {
                        return tfl::intOption(convolution, name) == 1;
                      });
}

/// Pads and crops may be computed from a dynamic size, if they move together.
std::optional<Spacing> spacingOf(const Chain &chain, const Shapes &shapes) {
  size_t axes = chain.spareAxis ? 1 : 2;
  auto list = [&](Operation *op, unsigned operand) {
    Numbers values = shapes.values(op->getOperand(operand)).value_or(Numbers());
    return values.size() == axes * operand ? values : Numbers();
  };
  Spacing spacing;
  for (auto [block, other] :
       llvm::zip(list(chain.toBatch, 1), list(chain.toSpace, 1)))
    if (block.isProved() && provedDifference(block, other) == 0 &&
        block.value >= 1 && block.value <= INT16_MAX)
      spacing.dilations.push_back(block.value);
  for (auto [pad, crop] :
       llvm::zip(list(chain.toBatch, 2), list(chain.toSpace, 2)))
    if (int64_t net = provedDifference(pad, crop).value_or(-1); net >= 0)
      spacing.padding.push_back(net);
  if (spacing.dilations.size() != axes || spacing.padding.size() != 2 * axes)
    return std::nullopt;
  if (chain.spareAxis) {
    unsigned spare = *chain.spareAxis - 1;
    spacing.dilations.insert(spacing.dilations.begin() + spare, 1);
    spacing.padding.insert(spacing.padding.begin() + 2 * spare, 2, 0);
  }
  return spacing;
}

bool isSamePadding(const Spacing &spacing, ArrayRef<int64_t> filter) {
  return llvm::all_of(llvm::seq(2), [&](int axis) {
    int64_t total = (filter[axis + 1] - 1) * spacing.dilations[axis];
    return spacing.padding[2 * axis] == total / 2 &&
           spacing.padding[2 * axis + 1] == total - total / 2;
  });
}

Value pad(Value image, ArrayRef<int64_t> padding, Emitter &emit) {
  if (llvm::all_of(padding, [](int64_t amount) { return amount == 0; }))
    return image;
  Shape dims(dimsOf(image)), amounts = {0, 0};
  llvm::append_range(amounts, padding);
  amounts.append(2, 0);
  Value list = emit.ints(amounts, ArrayRef<int64_t>{4, 2});
  for (auto [axis, size] : llvm::enumerate(dims))
    if (list && size != dynamicSize)
      size += amounts[2 * axis] + amounts[2 * axis + 1];
  return emit.op(OpKind::Pad, tfl::withShape(image.getType(), dims),
                 {image, list});
}

} // namespace

Replacement joinDilatedConv(Operation *op, const GraphScope &scope,
                            Emitter &emit) {
  if (tfl::kindOf(op) != OpKind::BatchToSpaceNd || !scope.mayTouch(op))
    return {};
  std::optional<Chain> chain = findChain(op, scope);
  if (!chain || !isPlain(chain->convolution))
    return {};
  std::optional<Spacing> spacing = spacingOf(*chain, scope.shapes);
  SmallVector<Value> operands(chain->convolution->getOperands());
  std::optional<Shape> filter = scope.shapes.invariant(operands[1]);
  Value image = chain->toBatch->getOperand(0), result = op->getResult(0);
  int64_t rank = chain->spareAxis ? 3 : 4;
  if (!spacing || !filter || filter->size() != 4 ||
      productOf(*filter) == dynamicSize || !scope.shapes.invariant(result) ||
      rankOf(image) != rank || rankOf(result) != rank)
    return {};

  Shape from(dimsOf(image)), to(dimsOf(result));
  if (chain->spareAxis) {
    if (!scope.mayReshape(chain->toBatch) || !scope.mayReshape(op))
      return {};
    from.insert(from.begin() + *chain->spareAxis, 1);
    to.insert(to.begin() + *chain->spareAxis, 1);
  }
  image = emit.reshape(image, from);
  bool isSame = isSamePadding(*spacing, *filter);
  operands[0] = isSame || !image ? image : pad(image, spacing->padding, emit);
  Value dilated = emit.like(
      chain->convolution, tfl::withShape(result.getType(), to), operands,
      {emit.option("padding", isSame ? "SAME" : "VALID"),
       emit.option("dilation_h_factor", spacing->dilations[0]),
       emit.option("dilation_w_factor", spacing->dilations[1])});
  return {emit.reshape(dilated, dimsOf(result))};
}

} // namespace tac
