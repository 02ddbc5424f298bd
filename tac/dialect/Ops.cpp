#include "tac/dialect/Ops.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/TableOp.h"
#include "tac/dialect/Types.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tac::tfl {
namespace {

Attribute findOption(Operation *op, StringRef name) {
  auto tableOp = dyn_cast<TableOp>(op);
  if (!tableOp)
    return op->getAttr(name);
  mlir::DictionaryAttr options = tableOp.getProperties().options;
  return options ? options.get(name) : nullptr;
}

const OptionField *findField(Operation *op, StringRef name) {
  const OpInfo *info = infoOf(op);
  return info ? info->findField(name) : nullptr;
}

int64_t valueOf(mlir::IntegerAttr integer) {
  const llvm::APInt value = integer.getValue();
  return value.getBitWidth() == 1 ? value.getBoolValue()
                                  : value.trySExtValue().value_or(INT64_MAX);
}

bool holdsState(Value value) {
  return isVariable(value) ||
         elementTypeOf(value.getType()) == ElementType::Resource;
}

} // namespace

const OpInfo *infoOf(Operation *op) {
  if (auto tableOp = dyn_cast<TableOp>(op))
    return tableOp.getProperties().info;
  return isa<YieldOp>(op) ? &infoOf(OpKind::Yield) : nullptr;
}

OpKind kindOf(Operation *op) {
  const OpInfo *info = op ? infoOf(op) : nullptr;
  return info ? info->kind : OpKind::Foreign;
}

StringRef displayName(Operation *op) {
  const OpInfo *info = infoOf(op);
  if (info && info->kind == OpKind::Custom)
    return wordOption(op, "custom_code");
  return info && !info->builtinName.empty() ? StringRef(info->builtinName)
                                            : op->getName().getStringRef();
}

Operation *createOp(OpBuilder &builder, Location location, OpKind kind,
                    TypeRange results, ValueRange operands,
                    ArrayRef<NamedAttribute> options, const Origin &origin) {
  const OpInfo &info = infoOf(kind);
  MLIRContext *context = builder.getContext();
  mlir::TypeID id = kind == OpKind::Yield
                        ? mlir::TypeID::get<YieldOp>()
                        : mlir::TypeID::getFromOpaquePointer(&info);
  OpProperties properties{&info, nullptr, origin};
  if (!options.empty())
    properties.options = mlir::DictionaryAttr::get(context, options);
  return builder.insert(Operation::create(
      location, *mlir::RegisteredOperationName::lookup(id, context), results,
      operands, mlir::DictionaryAttr::get(context),
      kind == OpKind::Yield ? nullptr : &properties, {}, /*numRegions=*/0));
}

Origin originOf(Operation *op) {
  auto tableOp = dyn_cast<TableOp>(op);
  return tableOp ? tableOp.getProperties().origin : Origin();
}

void setOrigin(Operation *op, const Origin &origin) {
  if (auto tableOp = dyn_cast<TableOp>(op))
    tableOp.getProperties().origin = origin;
}

mlir::DictionaryAttr optionsOf(Operation *op) {
  auto options =
      dyn_cast_or_null<mlir::DictionaryAttr>(op->getPropertiesAsAttribute());
  return options ? options : mlir::DictionaryAttr::get(op->getContext());
}

int64_t intOption(Operation *op, StringRef name) {
  if (auto value = dyn_cast_or_null<mlir::IntegerAttr>(findOption(op, name)))
    return valueOf(value);
  const OptionField *field = findField(op, name);
  return field ? field->defaultValue : 0;
}

double floatOption(Operation *op, StringRef name) {
  auto value = dyn_cast_or_null<mlir::FloatAttr>(findOption(op, name));
  return value ? value.getValueAsDouble() : 0;
}

StringRef wordOption(Operation *op, StringRef name) {
  if (Attribute value = findOption(op, name))
    return llvm::TypeSwitch<Attribute, StringRef>(value)
        .Case([](StringAttr text) { return text.getValue(); })
        .Case<MirrorPadAttr, LstmKernelAttr>([](auto w) { return w.getWord(); })
        .Default(StringRef());
  const OptionField *field = findField(op, name);
  return field && !field->words.empty() ? StringRef(field->words.front()) : "";
}

SmallVector<int64_t> listOption(Operation *op, StringRef name) {
  SmallVector<int64_t> result;
  if (auto list = dyn_cast_or_null<mlir::ArrayAttr>(findOption(op, name)))
    for (Attribute item : list)
      if (auto integer = dyn_cast<mlir::IntegerAttr>(item))
        result.push_back(valueOf(integer));
  return result;
}

Value operandOrNull(Operation *op, unsigned position) {
  if (position >= op->getNumOperands() ||
      isa<mlir::NoneType>(op->getOperand(position).getType()))
    return nullptr;
  return op->getOperand(position);
}

bool isOpaque(Operation *op) {
  return kindOf(op) == OpKind::Unknown || op->getDiscardableAttr(opaqueAttr);
}

bool hasSideEffects(Operation *op) {
  const OpInfo *info = infoOf(op);
  if (!info)
    return !isConstantOp(op) && !mlir::isMemoryEffectFree(op);
  if (info->has(OpInfo::Constant))
    return isVariable(op->getResult(0));
  // An op without results is there for its effect.
  return info->has(OpInfo::Stateful) || op->getNumResults() == 0 ||
         op->getDiscardableAttr(orderedAttr) ||
         llvm::any_of(op->getOperands(), holdsState) ||
         llvm::any_of(op->getResults(), holdsState);
}

StringRef nameOf(Value value) {
  Location location = value.getLoc();
  if (auto argument = dyn_cast<mlir::BlockArgument>(value)) {
    if (auto opaque = dyn_cast<mlir::OpaqueLoc>(location))
      location = opaque.getFallbackLocation();
    else if (auto function =
                 dyn_cast_or_null<FuncOp>(argument.getOwner()->getParentOp()))
      if (SmallVector<StringRef> names = inputNames(function); !names.empty())
        return names[argument.getArgNumber()];
  } else if (auto fused = dyn_cast<mlir::FusedLoc>(location)) {
    // An op with several results has one location for each.
    auto result = cast<mlir::OpResult>(value);
    if (fused.getLocations().size() == result.getOwner()->getNumResults())
      location = fused.getLocations()[result.getResultNumber()];
  }
  auto named = dyn_cast<mlir::NameLoc>(location);
  if (!named)
    named = location->findInstanceOf<mlir::NameLoc>();
  return named ? named.getName().getValue() : "";
}

std::string describeOp(Operation *op) {
  if (Origin origin = originOf(op); origin.inFile())
    return llvm::formatv("{0} {1} ({2}) of subgraph {3}",
                         isConstantOp(op) ? "tensor" : "op", origin.index,
                         displayName(op), origin.subgraph);
  std::string text = ("'" + op->getName().getStringRef() + "' op").str();
  if (auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>())
    return llvm::formatv("{0} at line {1}:{2}", text, place.getLine(),
                         place.getColumn());
  if (op->getNumResults() && !nameOf(op->getResult(0)).empty())
    return llvm::formatv("{0} '{1}'", text, nameOf(op->getResult(0)));
  return text;
}

} // namespace tac::tfl
