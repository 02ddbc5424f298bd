#include "tac/passes/transforms/FloatView.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Types.h"
#include "tac/dialect/Versions.h"

namespace tac {
namespace {

using tfl::OpKind;

Type floatTypeOf(Type type) {
  auto tensor = cast<mlir::TensorType>(type);
  return tfl::tensorType(type.getContext(),
                         tensor.hasRank() ? std::optional(tensor.getShape())
                                          : std::nullopt,
                         tfl::ElementType::Float32);
}

/// No kernel dequantises a bias, whose integers are too wide.
bool isWide(Value value) {
  return tfl::isQuantized(value.getType()) &&
         tfl::bitWidthOf(tfl::elementTypeOf(value.getType())) > 16;
}

std::optional<SmallVector<float>> dequantizeBias(Value value) {
  std::optional<SmallVector<int64_t>> stored = tfl::constantInts(value);
  std::optional<tfl::Quantization> q = tfl::quantizationOf(value.getType());
  if (!stored || !q || q->scales.size() != q->zeroPoints.size() ||
      (q->scales.size() != 1 && q->scales.size() != stored->size()))
    return std::nullopt;
  SmallVector<float> result;
  for (auto [i, element] : llvm::enumerate(*stored)) {
    size_t channel = i % q->scales.size();
    result.push_back((static_cast<double>(element) - q->zeroPoints[channel]) *
                     q->scales[channel]);
  }
  return result;
}

bool hasFloatForm(Operation *op) {
  if (tfl::isConstantOp(op) || isa<ReturnOp>(op))
    return true;
  OpKind kind = tfl::kindOf(op);
  return kind != OpKind::Foreign && kind != OpKind::Custom &&
         kind != OpKind::StablehloComposite && !tfl::isOpaque(op) &&
         !tfl::hasSideEffects(op) && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperands(), [](Value operand) {
           return !isWide(operand) || dequantizeBias(operand);
         });
}

} // namespace

mlir::LogicalResult convertToFloatView(FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return mlir::failure();
  auto ops = llvm::to_vector(llvm::make_pointer_range(function.front()));
  if (!llvm::all_of(ops, hasFloatForm))
    return mlir::failure();

  OpBuilder builder(function.getContext());
  llvm::DenseMap<Value, Value> floats;
  auto inFloat = [&](Value value) {
    if (!tfl::isQuantized(value.getType()))
      return value;
    Value &known = floats[value];
    Type type = floatTypeOf(value.getType());
    if (!known && isWide(value)) {
      SmallVector<float> bias = *dequantizeBias(value);
      known = tfl::createConstant(
          builder, value.getLoc(), cast<RankedTensorType>(type),
          {reinterpret_cast<char *>(bias.data()), bias.size_in_bytes()});
    } else if (!known) {
      known = tfl::createOp(builder, value.getLoc(), OpKind::Dequantize, type,
                            value)
                  ->getResult(0);
    }
    return known;
  };

  for (Operation *op : ArrayRef(ops).drop_back()) {
    if (tfl::isConstantOp(op))
      continue;
    builder.setInsertionPoint(op);
    OpKind kind = tfl::kindOf(op);
    if ((kind == OpKind::Quantize || kind == OpKind::Dequantize) &&
        tfl::elementTypeOf(op->getOperand(0).getType()) !=
            tfl::ElementType::Float16) {
      op->getResult(0).replaceAllUsesWith(inFloat(op->getOperand(0)));
      op->erase();
      continue;
    }
    op->setOperands(llvm::map_to_vector(op->getOperands(), inFloat));
    for (Value result : op->getResults())
      if (tfl::isQuantized(result.getType()))
        result.setType(floatTypeOf(result.getType()));
    // Its tensors and its version are no longer those of the file.
    tfl::setOrigin(op, {});
    op->removeDiscardableAttr(tfl::versionAttr);
  }

  builder.setInsertionPoint(ops.back());
  for (auto [use, type] :
       llvm::zip(ops.back()->getOpOperands(), function.getResultTypes()))
    if (use.get().getType() != type && tfl::isQuantized(type))
      use.set(tfl::createOp(builder, use.get().getLoc(), OpKind::Quantize, type,
                            use.get(),
                            NamedAttribute("qtype", mlir::TypeAttr::get(type)))
                  ->getResult(0));
  return mlir::success();
}

} // namespace tac
