#include "tac/tflite/Lowering.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/ControlFlow.h"
#include "tac/dialect/Diagnostics.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/Functions.h"
#include "tac/support/Text.h"

#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"
#include <flatbuffers/flexbuffers.h>

namespace tac::tflite {
namespace {

using tfl::OpKind;

bool isWritable(Operation *op) {
  if (tfl::isConstantOp(op) || isa<ReturnOp>(op))
    return true;
  const tfl::OpInfo *info = tfl::infoOf(op);
  return info &&
         (!info->builtinName.empty() || info->kind == OpKind::Unknown) &&
         llvm::all_of(op->getRegions(),
                      [](mlir::Region &region) { return region.empty(); });
}

bool isCall(Operation *op, FuncOp) {
  StringRef name = op->getName().getStringRef();
  return isa<CallOp>(op) || name == "tf.PartitionedCall" ||
         name == "tf.StatefulPartitionedCall";
}

Error addFlexValue(flexbuffers::Builder &out, Attribute value) {
  if (auto flag = dyn_cast<mlir::BoolAttr>(value)) {
    out.Bool(flag.getValue());
  } else if (auto integer = dyn_cast<mlir::IntegerAttr>(value)) {
    out.Int(integer.getValue().trySExtValue().value_or(INT64_MAX));
  } else if (auto number = dyn_cast<mlir::FloatAttr>(value)) {
    out.Double(number.getValueAsDouble());
  } else if (auto text = dyn_cast<StringAttr>(value)) {
    out.String(text.data(), text.size());
  } else if (auto list = dyn_cast<mlir::ArrayAttr>(value)) {
    size_t start = out.StartVector();
    for (Attribute item : list)
      TAC_TRY(addFlexValue(out, item));
    out.EndVector(start, /*typed=*/false, /*fixed=*/false);
  } else if (auto map = dyn_cast<mlir::DictionaryAttr>(value)) {
    size_t start = out.StartMap();
    for (NamedAttribute entry : map) {
      out.Key(entry.getName().str());
      TAC_TRY(addFlexValue(out, entry.getValue()));
    }
    out.EndMap(start);
  } else {
    return makeError("a composite cannot hold the attribute {0}", value);
  }
  return Error::success();
}

/// Replaces the op by a builtin that has its operands and those of its
/// attributes that are the builtin's, with `changes` on top.
Error replaceByBuiltin(Operation *op, OpKind kind,
                       ArrayRef<NamedAttribute> changes = {}) {
  const tfl::OpInfo &info = tfl::infoOf(kind);
  mlir::NamedAttrList options, marks;
  for (auto list : {tfl::optionsOf(op), op->getRawDictionaryAttrs()})
    for (NamedAttribute attribute : list)
      (info.findField(attribute.getName()) ? options : marks).append(attribute);
  for (NamedAttribute change : changes)
    options.set(change.getName(), change.getValue());
  OpBuilder builder(op);
  Operation *builtin =
      tfl::createOp(builder, op->getLoc(), kind, op->getResultTypes(),
                    op->getOperands(), options);
  builtin->setDiscardableAttrs(marks.getAttrs());
  Diagnostics diagnostics(*op->getContext());
  if (mlir::failed(mlir::verify(builtin)))
    return diagnostics.takeError();
  op->replaceAllUsesWith(builtin);
  op->erase();
  return Error::success();
}

Error lowerComposite(Operation *op) {
  Attribute given = op->getAttr("composite_attributes");
  flexbuffers::Builder out;
  TAC_TRY(addFlexValue(
      out, given ? given : mlir::DictionaryAttr::get(op->getContext())));
  out.Finish();
  auto bytes = tfl::ConstBytesAttr::get(op->getContext(),
                                        llvm::toStringRef(out.GetBuffer()));
  return replaceByBuiltin(op, OpKind::StablehloComposite,
                          NamedAttribute("composite_attributes", bytes));
}

/// The builtin for a StableHLO op that has no options, such as stablehlo.add.
const tfl::OpInfo *plainStablehloBuiltin(StringRef name) {
  if (!name.consume_front("stablehlo.") &&
      !(name.consume_front("vhlo.") && name.consume_back("_v1")))
    return nullptr;
  const tfl::OpInfo *info = tfl::findOp(("tfl.stablehlo_" + name).str());
  return info && info->options->fields.empty() ? info : nullptr;
}

bool passesThrough(Operation *op) {
  StringRef name = op->getName().getStringRef();
  return (name == "quantfork.stats" || name == "tf.Identity") &&
         op->getNumOperands() == 1 && op->getNumResults() == 1;
}

Error lowerOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (name == "tf.If")
    return replaceByBuiltin(op, OpKind::If);
  if (name == "stablehlo.composite")
    return lowerComposite(op);
  if (tfl::kindOf(op) == OpKind::BasicLstm)
    return replaceByBuiltin(
        op, OpKind::Lstm,
        NamedAttribute("kernel_type",
                       tfl::LstmKernelAttr::get(op->getContext(), "BASIC")));
  if (const tfl::OpInfo *info = plainStablehloBuiltin(name))
    return replaceByBuiltin(op, info->kind);
  return makeError("a .tflite file has no such op; write MLIR instead, or "
                   "convert it to tfl ops first");
}

} // namespace

bool needsLowering(ModuleOp module) {
  for (FuncOp function : module.getOps<FuncOp>())
    for (Operation &op : function.getOps())
      if (!isWritable(&op))
        return true;
  return false;
}

Error lowerToBuiltins(ModuleOp module, std::vector<std::string> &notes) {
  TAC_TRY(tfl::flattenControlFlow(module));
  TAC_TRY(tfl::inlineCalls(module, isCall));
  size_t dropped = 0;
  for (FuncOp function : module.getOps<FuncOp>())
    for (Operation &op : llvm::make_early_inc_range(function.getOps())) {
      if (passesThrough(&op)) {
        dropped += op.getName().getDialectNamespace() == "quantfork";
        op.replaceAllUsesWith(op.getOperands());
        op.erase();
      } else if (!isWritable(&op)) {
        std::string where = tfl::describeOp(&op);
        TAC_TRY(inContext(where, lowerOp(&op)));
      }
    }
  if (dropped)
    notes.push_back("dropped the quantiser's statistics for " +
                    counted(dropped, "tensor") +
                    "; they do not affect results");
  return Error::success();
}

} // namespace tac::tflite
