#include "tac/dialect/ForeignSyntax.h"

#include "mlir/IR/DialectImplementation.h"

namespace tac {
namespace {

using mlir::OpAsmParser;
using mlir::OperationState;
using mlir::ParseResult;
using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;

/// Keeps every op, type and attribute of a dialect as opaque text.
class StandInDialect : public mlir::Dialect {
public:
  StandInDialect(StringRef name, MLIRContext *context, mlir::TypeID id)
      : Dialect(name, context, id) {
    allowUnknownOperations();
    allowUnknownTypes();
  }

  Attribute parseAttribute(mlir::DialectAsmParser &parser,
                           Type type) const override {
    return mlir::OpaqueAttr::get(StringAttr::get(getContext(), getNamespace()),
                                 parser.getFullSymbolSpec(),
                                 type ? type
                                      : mlir::NoneType::get(getContext()));
  }
};

/// stablehlo.constant dense<1.0> : type
ParseResult parseConstant(OpAsmParser &parser, OperationState &state) {
  mlir::ElementsAttr value;
  if (parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseAttribute(value, "value", state.attributes))
    return mlir::failure();
  state.addTypes(value.getType());
  return mlir::success();
}

/// %a, %b {attributes} : type, or : (types) -> types
ParseResult parsePlainOp(OpAsmParser &parser, OperationState &state) {
  Operands operands;
  Type type;
  if (parser.parseOperandList(operands) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type))
    return parser.emitError(
        parser.getNameLoc(),
        "is read in MLIR's generic form only; print it with "
        "--mlir-print-op-generic");
  auto signature = dyn_cast<mlir::FunctionType>(type);
  if (!signature) {
    state.addTypes(type);
    return parser.resolveOperands(operands, type, state.operands);
  }
  state.addTypes(signature.getResults());
  return parser.resolveOperands(operands, signature.getInputs(),
                                parser.getNameLoc(), state.operands);
}

/// stablehlo.composite "name" %a, %b {attributes} : (types) -> types
ParseResult parseComposite(OpAsmParser &parser, OperationState &state) {
  StringAttr name;
  return mlir::failure(parser.parseAttribute(name, "name", state.attributes) ||
                       parsePlainOp(parser, state));
}

/// %a, %b : types
ParseResult parseTerminator(OpAsmParser &parser, OperationState &state) {
  Operands operands;
  SmallVector<Type> types;
  return mlir::failure(
      parser.parseOperandList(operands) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      (!operands.empty() && parser.parseColonTypeList(types)) ||
      parser.resolveOperands(operands, types, parser.getNameLoc(),
                             state.operands));
}

Type executorToken(OpAsmParser &parser) {
  return mlir::OpaqueType::get(parser.getBuilder().getStringAttr("tf_executor"),
                               "control");
}

mlir::TypeRange yieldedTypes(mlir::Region &body) {
  if (body.empty() || body.back().empty())
    return {};
  return ValueRange(body.back().back().getOperands());
}

ParseResult parseGraph(OpAsmParser &parser, OperationState &state) {
  mlir::Region &body = *state.addRegion();
  if (parser.parseRegion(body))
    return mlir::failure();
  for (Type type : yieldedTypes(body))
    if (type != executorToken(parser))
      state.addTypes(type);
  return parser.parseOptionalAttrDict(state.attributes);
}

ParseResult parseIsland(OpAsmParser &parser, OperationState &state) {
  return parseControlWrapper(parser, state, "wraps", executorToken(parser),
                             "tf_executor.yield");
}

struct StablehloStandIn : StandInDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StablehloStandIn)
  static constexpr StringLiteral getDialectNamespace() { return "stablehlo"; }
  explicit StablehloStandIn(MLIRContext *context)
      : StandInDialect(getDialectNamespace(), context,
                       mlir::TypeID::get<StablehloStandIn>()) {}

  std::optional<ParseOpHook>
  getParseOperationHook(StringRef name) const override {
    if (name == "stablehlo.constant")
      return parseConstant;
    if (name == "stablehlo.return")
      return parseTerminator;
    return name == "stablehlo.composite" ? parseComposite : parsePlainOp;
  }

  llvm::unique_function<void(Operation *, mlir::OpAsmPrinter &)>
  getOperationPrinter(Operation *op) const override {
    auto value =
        dyn_cast_or_null<mlir::ElementsAttr>(op->getDiscardableAttr("value"));
    if (op->getName().getStringRef() != "stablehlo.constant" || !value ||
        op->getNumOperands() || op->getNumResults() != 1 ||
        op->getResult(0).getType() != value.getType())
      return nullptr;
    return [value](Operation *constant, mlir::OpAsmPrinter &printer) {
      printer.printOptionalAttrDict(constant->getAttrs(), {"value"});
      printer << ' ' << value;
    };
  }
};

struct ExecutorStandIn : StandInDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ExecutorStandIn)
  static constexpr StringLiteral getDialectNamespace() { return "tf_executor"; }
  explicit ExecutorStandIn(MLIRContext *context)
      : StandInDialect(getDialectNamespace(), context,
                       mlir::TypeID::get<ExecutorStandIn>()) {}

  std::optional<ParseOpHook>
  getParseOperationHook(StringRef name) const override {
    if (name == "tf_executor.graph")
      return parseGraph;
    if (name == "tf_executor.island")
      return parseIsland;
    if (name == "tf_executor.fetch" || name == "tf_executor.yield")
      return parseTerminator;
    return std::nullopt;
  }
};

} // namespace

void registerStandInDialects(mlir::DialectRegistry &registry) {
  registry.insert<StablehloStandIn, ExecutorStandIn>();
}

ParseResult parseControlWrapper(OpAsmParser &parser, OperationState &state,
                                StringRef keyword, Type token,
                                StringRef terminator) {
  Operands tokens;
  if (parser.parseOperandList(tokens, OpAsmParser::Delimiter::OptionalParen) ||
      parser.resolveOperands(tokens, token, state.operands))
    return mlir::failure();

  mlir::Region &body = *state.addRegion();
  if (mlir::succeeded(parser.parseOptionalKeyword(keyword))) {
    Block &block = body.emplaceBlock();
    Operation *wrapped = parser.parseGenericOperation(&block, block.begin());
    if (!wrapped)
      return mlir::failure();
    mlir::OperationState yield(state.location, terminator);
    yield.addOperands(wrapped->getResults());
    block.push_back(Operation::create(yield));
  } else if (parser.parseRegion(body)) {
    return mlir::failure();
  }
  state.addTypes(yieldedTypes(body));
  state.addTypes(token);
  return parser.parseOptionalAttrDict(state.attributes);
}

} // namespace tac
