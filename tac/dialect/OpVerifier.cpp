// Checks a tfl op against its description, so that later code can rely on it.

#include "tac/dialect/Dialect.h"
#include "tac/dialect/TableOp.h"
#include "tac/dialect/Types.h"

#include "llvm/ADT/StringExtras.h"

namespace tac::tfl {
namespace {

using mlir::LogicalResult;

template <typename Element>
bool isListOf(Attribute attribute) {
  auto list = dyn_cast<mlir::ArrayAttr>(attribute);
  return list && llvm::all_of(list, llvm::IsaPred<Element>);
}

bool isInteger(Attribute attribute, unsigned bits) {
  auto integer = dyn_cast<mlir::IntegerAttr>(attribute);
  return integer && integer.getValue().getSignificantBits() <= bits;
}

/// What the attribute should have been, or nothing if it fits the field.
std::optional<std::string> mismatch(Operation *op, const OptionField &field,
                                    Attribute value) {
  auto unless = [](bool fits, const Twine &what) {
    return fits ? std::nullopt : std::optional(what.str());
  };
  switch (field.type) {
  case OptionField::Bool:
    return unless(isa<mlir::BoolAttr>(value), "a boolean");
  case OptionField::Int8:
  case OptionField::Int32:
    return unless(isInteger(value, 32), "a 32-bit integer");
  case OptionField::Int64:
    return unless(isInteger(value, 64), "an integer");
  case OptionField::Float:
    return unless(isa<mlir::FloatAttr>(value), "a float");
  case OptionField::Word:
  case OptionField::LstmKernel:
  case OptionField::MirrorPadMode:
    if (isa<StringAttr, LstmKernelAttr, MirrorPadAttr>(value) &&
        llvm::is_contained(field.words, wordOption(op, field.name)))
      return std::nullopt;
    return "one of " + llvm::join(field.words, ", ");
  case OptionField::ElementType:
    return unless(isa<mlir::TypeAttr>(value), "a type");
  case OptionField::Subgraph:
    return unless(isa<mlir::FlatSymbolRefAttr>(value), "a function");
  case OptionField::SubgraphList:
    return unless(isListOf<mlir::FlatSymbolRefAttr>(value), "a function list");
  case OptionField::SubgraphName:
  case OptionField::String:
    return unless(isa<StringAttr>(value), "a string");
  case OptionField::Bytes:
    return unless(isa<ConstBytesAttr, MappedBytesAttr, mlir::OpaqueAttr>(value),
                  "#tfl<const_bytes>");
  case OptionField::BoolList:
  case OptionField::Int32List:
  case OptionField::Int64List:
    return unless(isListOf<mlir::IntegerAttr>(value), "a list of integers");
  case OptionField::FloatList:
    return unless(isListOf<mlir::FloatAttr>(value), "a list of floats");
  case OptionField::Any:
    break;
  }
  return std::nullopt;
}

LogicalResult verifyFields(Operation *op, ArrayRef<OptionField> fields) {
  mlir::DictionaryAttr options = optionsOf(op);
  for (const OptionField &field : fields) {
    Attribute value = options.get(field.name);
    if (!value && field.use == OptionField::Required)
      return op->emitOpError("requires attribute '") << field.name << "'";
    if (!value)
      continue;
    if (std::optional<std::string> expected = mismatch(op, field, value))
      return op->emitOpError("attribute '")
             << field.name << "' must be " << *expected;
  }
  return mlir::success();
}

LogicalResult verifyCount(Operation *op, StringRef noun, size_t count,
                          OpInfo::Range range) {
  if (range.contains(count))
    return mlir::success();
  bool tooFew = count < range.min;
  return op->emitOpError("has ") << count << " " << noun << ", but takes "
                                 << (range.min == range.max ? ""
                                     : tooFew               ? "at least "
                                                            : "at most ")
                                 << (tooFew ? range.min : range.max);
}

LogicalResult verifyTypes(Operation *op, const OpInfo &info) {
  if (info.kind == OpKind::ControlNode)
    return mlir::success();
  for (auto [position, type] : llvm::enumerate(op->getOperandTypes()))
    if (!isa<mlir::TensorType>(type) &&
        !(isa<mlir::NoneType>(type) && info.mayOmit(position)))
      return op->emitOpError("operand ") << position << " must be a tensor";
  for (auto [position, type] : llvm::enumerate(op->getResultTypes())) {
    bool mayBeNone = info.kind == OpKind::NoValue ||
                     info.kind == OpKind::Custom ||
                     info.kind == OpKind::Unknown;
    if (!isa<mlir::TensorType>(type) &&
        !(isa<mlir::NoneType>(type) && mayBeNone))
      return op->emitOpError("result ") << position << " must be a tensor";
  }
  return mlir::success();
}

LogicalResult verifyConstant(Operation *op, OpKind kind) {
  Type type = op->getResult(0).getType();
  mlir::DictionaryAttr options = optionsOf(op);
  if (kind == OpKind::NoValue && !isa<mlir::NoneType>(type))
    return op->emitOpError("result must be none");
  if (kind == OpKind::SparseConst || kind == OpKind::SparseQConst) {
    if (!isa<SparsityAttr>(options.get("s_param")) ||
        !isa<MappedBytesAttr, mlir::ElementsAttr>(
            options.get("compressed_data")))
      return op->emitOpError("needs sparsity parameters and stored elements");
  }
  if ((kind != OpKind::Const && kind != OpKind::QConst) ||
      isa<MappedBytesAttr>(options.get("value")))
    return mlir::success();
  auto value = dyn_cast<mlir::ElementsAttr>(options.get("value"));
  // As in TensorFlow, the shapes may differ; the writer refuses that.
  if (!value || !value.getShapedType().hasStaticShape() ||

      bitWidthOf(elementTypeOf(value.getType())) !=
          bitWidthOf(elementTypeOf(type)))
    return op->emitOpError("value must hold the elements of ") << type;
  return mlir::success();
}

LogicalResult verifyRegionsOf(Operation *op, const OpInfo &info) {
  unsigned regions = op->getNumRegions();
  if (op->getNumSuccessors() || (regions && !info.has(OpInfo::HasRegions)))
    return op->emitOpError("takes no regions or successors");
  for (mlir::Region &region : op->getRegions()) {
    if (region.empty() && info.kind == OpKind::Lstm)
      continue;
    if (!region.hasOneBlock() || region.front().empty() ||
        !isa<YieldOp>(region.front().back()))
      return op->emitOpError("regions must be one block ending in tfl.yield");
  }
  auto yielded = [&](unsigned region) {
    return op->getRegion(region).front().back().getNumOperands();
  };
  if (info.kind == OpKind::ControlNode &&
      (regions != 1 || yielded(0) + 1 != op->getNumResults()))
    return op->emitOpError("must have the results of its region and a token");
  if (info.kind != OpKind::While && info.kind != OpKind::If)
    return mlir::success();

  bool named = llvm::all_of(info.options->fields, [&](const OptionField &f) {
    return optionsOf(op).contains(f.name);
  });
  if (regions != (named ? 0 : 2))
    return op->emitOpError("needs two regions, or two functions");
  if (named)
    return mlir::success();
  bool isLoop = info.kind == OpKind::While;
  for (mlir::Region &region : op->getRegions())
    if (region.getNumArguments() != (isLoop ? op->getNumOperands() : 0))
      return op->emitOpError("has a region with a wrong number of arguments");
  if (yielded(0) != (isLoop ? 1 : op->getNumResults()) ||
      yielded(1) != op->getNumResults())
    return op->emitOpError("has a region that yields a wrong number of values");
  return mlir::success();
}

} // namespace

LogicalResult TableOp::verify() {
  Operation *op = getOperation();
  const OpInfo &info = *infoOf(op);
  if (failed(
          verifyCount(op, "operands", op->getNumOperands(), info.operands)) ||
      failed(verifyCount(op, "results", op->getNumResults(), info.results)) ||
      failed(verifyTypes(op, info)) || failed(verifyRegionsOf(op, info)) ||
      failed(verifyFields(op, info.attributes)))
    return mlir::failure();
  if (info.has(OpInfo::Constant))
    return verifyConstant(op, info.kind);
  return isOpaque(op) ? mlir::success()
                      : verifyFields(op, info.options->fields);
}

} // namespace tac::tfl
