#include "tac/dialect/Constants.h"

#include "tac/dialect/Elements.h"
#include "tac/dialect/Types.h"

namespace tac::tfl {
namespace {

template <typename Stored, typename Result>
SmallVector<Result> readElements(StringRef bytes) {
  SmallVector<Result> result(bytes.size() / sizeof(Stored));
  for (auto [i, element] : llvm::enumerate(result)) {
    // Old converters do not align their buffers.
    Stored stored;
    std::memcpy(&stored, bytes.data() + i * sizeof(Stored), sizeof(Stored));
    element = stored; // NOLINT(bugprone-signed-char-misuse)
  }
  return result;
}

bool unpacks(Operation *op) {
  OpKind kind = kindOf(op);
  return (kind == OpKind::Dequantize || kind == OpKind::Densify) &&
         !op->getDiscardableAttr(orderedAttr);
}

} // namespace

bool isConstantOp(Operation *op) {
  if (const OpInfo *info = infoOf(op))
    return info->has(OpInfo::Constant);
  if (op->getNumOperands() != 0 || op->getNumResults() != 1)
    return false;
  StringRef name = op->getName().getStringRef();
  return op->hasTrait<mlir::OpTrait::ConstantLike>() || name == "tf.Const" ||
         name == "stablehlo.constant" || name == "vhlo.constant_v1";
}

bool isVariable(Value value) {
  if (Operation *op = value.getDefiningOp())
    return op->getNumOperands() == 0 && op->getDiscardableAttr(variableAttr);
  auto argument = cast<mlir::BlockArgument>(value);
  auto function = dyn_cast_or_null<FuncOp>(argument.getOwner()->getParentOp());
  return function && argument.getOwner()->isEntryBlock() &&
         function.getArgAttr(argument.getArgNumber(), variableAttr);
}

Value packedWeightsOf(Value value) {
  // Sparse half-precision weights take two steps, and nothing takes more.
  for (int step = 0; step < 2 && unpacks(value.getDefiningOp()); ++step)
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

bool isConstant(Value value) {
  if (isa<mlir::NoneType>(value.getType()))
    return true;
  value = packedWeightsOf(value);
  Operation *op = value.getDefiningOp();
  return op && isConstantOp(op) && !isVariable(value);
}

bool isWeightUnpacking(Operation *op) {
  return unpacks(op) && isConstant(op->getResult(0));
}

std::optional<StringRef> constantBytes(Value value, std::string &storage) {
  Operation *op = value.getDefiningOp();
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!op || !type || !type.hasStaticShape() || !isConstantOp(op) ||
      isVariable(value) || isOpaque(op) || op->getAttr("s_param"))
    return std::nullopt;
  Attribute elements = op->getAttr("value");
  if (!elements)
    return std::nullopt;
  std::optional<StringRef> bytes =
      llvm::expectedToOptional(encodeElements(elements, storage));
  ElementType element = elementTypeOf(type);
  if (!bytes || bitWidthOf(element) == 0)
    return bytes;
  uint64_t size = byteSize(element, elementCount(type.getShape()));
  if (bytes->size() < size)
    return std::nullopt;
  return bytes->take_front(size);
}

std::optional<SmallVector<int64_t>> constantInts(Value value) {
  SmallVector<int64_t> (*read)(StringRef) = nullptr;
  switch (elementTypeOf(value.getType())) {
  case ElementType::Bool:
  case ElementType::UInt8:
    read = readElements<uint8_t, int64_t>;
    break;
  case ElementType::Int8:
    read = readElements<int8_t, int64_t>;
    break;
  case ElementType::Int16:
    read = readElements<int16_t, int64_t>;
    break;
  case ElementType::Int32:
    read = readElements<int32_t, int64_t>;
    break;
  case ElementType::Int64:
    read = readElements<int64_t, int64_t>;
    break;
  default:
    return std::nullopt;
  }
  std::string storage;
  if (std::optional<StringRef> bytes = constantBytes(value, storage))
    return read(*bytes);
  return std::nullopt;
}

std::optional<SmallVector<float>> constantFloats(Value value) {
  std::string storage;
  if (elementTypeOf(value.getType()) == ElementType::Float32)
    if (std::optional<StringRef> bytes = constantBytes(value, storage))
      return readElements<float, float>(*bytes);
  return std::nullopt;
}

Value createConstant(OpBuilder &builder, Location location,
                     RankedTensorType type, StringRef bytes) {
  auto storage = cast<RankedTensorType>(storageTypeOf(type));
  SmallVector<NamedAttribute, 2> options;
  if (storage != type)
    options.emplace_back("qtype", mlir::TypeAttr::get(type));
  options.emplace_back("value", decodeElements(storage, bytes));
  OpKind kind = storage != type ? OpKind::QConst : OpKind::Const;
  return createOp(builder, location, kind, type, {}, options)->getResult(0);
}

Value createIntConstant(OpBuilder &builder, Location location,
                        ArrayRef<int64_t> values,
                        std::optional<ArrayRef<int64_t>> shape) {
  auto narrow = llvm::to_vector_of<int32_t>(values);
  int64_t count = values.size();
  return createConstant(
      builder, location,
      RankedTensorType::get(shape.value_or(ArrayRef(count)),
                            builder.getI32Type()),
      {reinterpret_cast<const char *>(narrow.data()), narrow.size_in_bytes()});
}

Value createFloatConstant(OpBuilder &builder, Location location, float value,
                          ArrayRef<int64_t> shape) {
  auto type = RankedTensorType::get(shape, builder.getF32Type());
  NamedAttribute elements("value", mlir::DenseElementsAttr::get(type, value));
  return createOp(builder, location, OpKind::Const, type, {}, elements)
      ->getResult(0);
}

Value createNone(OpBuilder &builder, Location location) {
  NamedAttribute unit("value", builder.getUnitAttr());
  return createOp(builder, location, OpKind::NoValue, builder.getNoneType(), {},
                  unit)
      ->getResult(0);
}

} // namespace tac::tfl
