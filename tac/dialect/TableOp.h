// The one C++ class behind every tfl op. Private to the dialect; use Ops.h.
#pragma once

#include "tac/dialect/Ops.h"

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace tac::tfl {

struct OpProperties {
  const OpInfo *info = nullptr;
  /// Null if empty.
  mlir::DictionaryAttr options;
  Origin origin;

  bool operator==(const OpProperties &other) const {
    return options == other.options;
  }
};

/// Each op is registered under the address of its OpInfo as its TypeID. One
/// class instead of two hundred keeps the build short and start-up quick.
class TableOp : public mlir::Op<TableOp, mlir::BytecodeOpInterface::Trait,
                                mlir::MemoryEffectOpInterface::Trait> {
public:
  using Op::Op;
  using Properties = OpProperties;
  using ErrorEmitter = function_ref<mlir::InFlightDiagnostic()>;

  static StringRef getOperationName() { return "tfl.table_op"; }
  static bool classof(Operation *op);

  static void populateDefaultProperties(mlir::OperationName name,
                                        Properties &properties);
  static std::optional<Attribute>
  getInherentAttr(MLIRContext *, const Properties &properties, StringRef name);
  static void setInherentAttr(Properties &properties, StringAttr name,
                              Attribute value);
  static void populateInherentAttrs(MLIRContext *, const Properties &properties,
                                    mlir::NamedAttrList &attributes);
  static mlir::LogicalResult
  verifyInherentAttrs(mlir::OperationName, mlir::NamedAttrList &, ErrorEmitter);
  static mlir::LogicalResult setPropertiesFromAttr(Properties &properties,
                                                   Attribute attribute,
                                                   ErrorEmitter emitError);
  static Attribute getPropertiesAsAttr(MLIRContext *,
                                       const Properties &properties);
  static llvm::hash_code computePropertiesHash(const Properties &properties);
  static mlir::LogicalResult readProperties(mlir::DialectBytecodeReader &reader,
                                            mlir::OperationState &state);
  void writeProperties(mlir::DialectBytecodeWriter &writer);

  void
  getEffects(SmallVectorImpl<mlir::MemoryEffects::EffectInstance> &effects);

  static mlir::ParseResult parse(mlir::OpAsmParser &parser,
                                 mlir::OperationState &state);
  /// Replaces Op's hook, which would always print the name without quotes.
  static mlir::OperationName::PrintAssemblyFn getPrintAssemblyFn() {
    return printAssembly;
  }
  static void printAssembly(Operation *op, mlir::OpAsmPrinter &printer,
                            StringRef defaultDialect);
  mlir::LogicalResult verify();
};

/// Ends the regions of tfl ops. It is apart because traits belong to a class.
class YieldOp
    : public mlir::Op<YieldOp, mlir::OpTrait::IsTerminator,
                      mlir::OpTrait::ZeroResults, mlir::OpTrait::ZeroRegions,
                      mlir::OpTrait::ZeroSuccessors> {
public:
  using Op::Op;
  static StringRef getOperationName() { return "tfl.yield"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

/// Registers every op but `tfl.yield`.
void registerTableOps(mlir::Dialect &dialect);

} // namespace tac::tfl

MLIR_DECLARE_EXPLICIT_TYPE_ID(tac::tfl::TableOp)
MLIR_DECLARE_EXPLICIT_TYPE_ID(tac::tfl::YieldOp)
