// The text forms of tfl ops that are not MLIR's generic one.

#include "tac/dialect/Dialect.h"
#include "tac/dialect/ForeignSyntax.h"
#include "tac/dialect/TableOp.h"

#include "mlir/IR/OpImplementation.h"

namespace tac::tfl {
namespace {

using mlir::OpAsmParser;
using mlir::OperationState;
using mlir::ParseResult;
using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;

/// tfl.add %a, %b {attributes} : type
ParseResult parseShortForm(OpAsmParser &parser, OperationState &state) {
  Operands operands;
  Type type;
  if (parser.parseOperandList(operands) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type))
    return mlir::failure();
  state.addTypes(type);
  return parser.resolveOperands(operands, type, state.operands);
}

bool hasOneType(Operation *op) {
  return op->getNumResults() == 1 &&
         llvm::all_of(op->getOperandTypes(), [&](Type type) {
           return type == op->getResult(0).getType();
         });
}

} // namespace

ParseResult TableOp::parse(OpAsmParser &parser, OperationState &state) {
  if (state.name.getStringRef() == infoOf(OpKind::ControlNode).name)
    return parseControlWrapper(parser, state, "controls",
                               ControlType::get(parser.getContext()),
                               YieldOp::getOperationName());
  if (mlir::failed(parser.parseOptionalLParen()))
    return parseShortForm(parser, state);
  Operands operands;
  if (parser.parseOperandList(operands) || parser.parseRParen())
    return mlir::failure();
  return parser.parseGenericOperationAfterOpName(state, ArrayRef(operands));
}

void TableOp::printAssembly(Operation *op, mlir::OpAsmPrinter &printer,
                            StringRef) {
  bool pretty = infoOf(op)->has(OpInfo::Pretty);
  if (pretty)
    printer << op->getName().getStringRef();
  if (!pretty || !hasOneType(op))
    return printer.printGenericOp(op, /*printOpName=*/!pretty);
  printer << ' ' << op->getOperands();
  printer.printOptionalAttrDict(op->getAttrDictionary().getValue());
  printer << " : " << op->getResult(0).getType();
}

} // namespace tac::tfl
