// The tfl dialect, and a context that is ready to read models.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/dialect/OpInfo.h"

#define GET_ATTRDEF_CLASSES
#include "tac/generated/Attributes.h.inc"
#define GET_TYPEDEF_CLASSES
#include "tac/generated/Types.h.inc"

namespace tac::tfl {

class TflDialect : public mlir::Dialect {
public:
  explicit TflDialect(MLIRContext *context);
  static constexpr StringLiteral getDialectNamespace() { return "tfl"; }

  Attribute parseAttribute(mlir::DialectAsmParser &parser,
                           Type type) const override;
  void printAttribute(Attribute attribute,
                      mlir::DialectAsmPrinter &printer) const override;
  Type parseType(mlir::DialectAsmParser &parser) const override;
  void printType(Type type, mlir::DialectAsmPrinter &printer) const override;

private:
  void registerAttributesAndTypes();
};

/// Adds the dialects that models use: tfl, func, arith and quant.
void registerDialects(mlir::DialectRegistry &registry);

/// A single-threaded context with those dialects, which also accepts ops of
/// dialects that it does not know.
std::unique_ptr<MLIRContext> createContext();

} // namespace tac::tfl

MLIR_DECLARE_EXPLICIT_TYPE_ID(tac::tfl::TflDialect)
