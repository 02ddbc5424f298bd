#include "tac/dialect/Dialect.h"

#include "tac/dialect/ForeignSyntax.h"
#include "tac/dialect/TableOp.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Transforms/InliningUtils.h"

MLIR_DEFINE_EXPLICIT_TYPE_ID(tac::tfl::TflDialect)

namespace tac::tfl {
namespace {

struct Inliner : mlir::DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;

  bool isLegalToInline(Operation *, mlir::Region *, bool,
                       mlir::IRMapping &) const override {
    return true;
  }
  bool isLegalToInline(mlir::Region *, mlir::Region *, bool,
                       mlir::IRMapping &) const override {
    return true;
  }
};

} // namespace

TflDialect::TflDialect(MLIRContext *context)
    : Dialect(getDialectNamespace(), context, mlir::TypeID::get<TflDialect>()) {
  registerAttributesAndTypes();
  registerTableOps(*this);
  addOperations<YieldOp>();
  addInterfaces<Inliner>();
  context->getOrLoadDialect<mlir::func::FuncDialect>();
}

void registerDialects(mlir::DialectRegistry &registry) {
  registry.insert<TflDialect, mlir::func::FuncDialect,
                  mlir::arith::ArithDialect, mlir::quant::QuantDialect>();
}

std::unique_ptr<MLIRContext> createContext() {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  registerStandInDialects(registry);
  auto context =
      std::make_unique<MLIRContext>(registry, MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  context->loadDialect<TflDialect>();
  return context;
}

} // namespace tac::tfl
