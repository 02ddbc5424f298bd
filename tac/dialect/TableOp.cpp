#include "tac/dialect/TableOp.h"

#include "mlir/Bytecode/BytecodeImplementation.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(tac::tfl::TableOp)
MLIR_DEFINE_EXPLICIT_TYPE_ID(tac::tfl::YieldOp)

namespace tac::tfl {
namespace {

using mlir::DictionaryAttr;
using mlir::LogicalResult;

struct TableModel : mlir::RegisteredOperationName::Model<TableOp> {
  TableModel(mlir::Dialect *dialect, const OpInfo &info) : Model(dialect) {
    name = StringAttr::get(dialect->getContext(), info.name);
    typeID = mlir::TypeID::getFromOpaquePointer(&info);
  }
};

const OpInfo *infoAt(mlir::OperationName name) {
  return static_cast<const OpInfo *>(name.getTypeID().getAsOpaquePointer());
}

DictionaryAttr nullIfEmpty(DictionaryAttr options) {
  return options.empty() ? nullptr : options;
}

} // namespace

void registerTableOps(mlir::Dialect &dialect) {
  for (const OpInfo &info : allOps())
    if (info.kind != OpKind::Yield)
      mlir::RegisteredOperationName::insert(
          std::make_unique<TableModel>(&dialect, info), {});
}

bool TableOp::classof(Operation *op) {
  const OpInfo *info = infoAt(op->getName());
  return std::less_equal()(allOps().begin(), info) &&
         std::less()(info, allOps().end());
}

void TableOp::populateDefaultProperties(mlir::OperationName name,
                                        Properties &properties) {
  properties.info = infoAt(name);
}

std::optional<Attribute> TableOp::getInherentAttr(MLIRContext *,
                                                  const Properties &properties,
                                                  StringRef name) {
  if (properties.options)
    if (Attribute value = properties.options.get(name))
      return value;
  if (properties.info->findField(name))
    return Attribute();
  return std::nullopt;
}

void TableOp::setInherentAttr(Properties &properties, StringAttr name,
                              Attribute value) {
  mlir::NamedAttrList options(properties.options);
  Attribute old = value ? options.set(name, value) : options.erase(name);
  properties.options = nullIfEmpty(options.getDictionary(name.getContext()));
  properties.origin.edited |= old != value;
}

void TableOp::populateInherentAttrs(MLIRContext *, const Properties &properties,
                                    mlir::NamedAttrList &attributes) {
  if (properties.options)
    attributes.append(properties.options);
}

LogicalResult TableOp::verifyInherentAttrs(mlir::OperationName,
                                           mlir::NamedAttrList &,
                                           ErrorEmitter) {
  // `verify` sees them once the op exists.
  return mlir::success();
}

LogicalResult TableOp::setPropertiesFromAttr(Properties &properties,
                                             Attribute attribute,
                                             ErrorEmitter emitError) {
  auto given = dyn_cast<DictionaryAttr>(attribute);
  if (!given)
    return emitError() << "expected a dictionary";
  if (!properties.options)
    properties.options = nullIfEmpty(given);
  else
    for (NamedAttribute option : given)
      setInherentAttr(properties, option.getName(), option.getValue());
  return mlir::success();
}

Attribute TableOp::getPropertiesAsAttr(MLIRContext *,
                                       const Properties &properties) {
  return properties.options;
}

llvm::hash_code TableOp::computePropertiesHash(const Properties &properties) {
  return llvm::hash_value(properties.options.getAsOpaquePointer());
}

LogicalResult TableOp::readProperties(mlir::DialectBytecodeReader &reader,
                                      mlir::OperationState &state) {
  return reader.readOptionalAttribute(
      state.getOrAddProperties<Properties>().options);
}

void TableOp::writeProperties(mlir::DialectBytecodeWriter &writer) {
  writer.writeOptionalAttribute(getProperties().options);
}

void TableOp::getEffects(
    SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects) {
  // A custom op may keep state of its own, so it is never merged or erased.
  if (hasSideEffects(*this) || kindOf(*this) == OpKind::Custom) {
    effects.emplace_back(mlir::MemoryEffects::Read::get());
    effects.emplace_back(mlir::MemoryEffects::Write::get());
  }
}

} // namespace tac::tfl
