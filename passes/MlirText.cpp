#include "tac/passes/MlirText.h"

#include "tac/support/Files.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

namespace tac {

Expected<mlir::OwningOpRef<ModuleOp>> parseMlir(llvm::MemoryBufferRef buffer,
                                                MLIRContext &context) {
  // The parser needs a terminating NUL, which a mapped file may lack.
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(
                                 withoutByteOrderMark(buffer.getBuffer()),
                                 buffer.getBufferIdentifier()),
                             {});
  std::string fault;
  mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &d) {
    if (!fault.empty() || d.getSeverity() != mlir::DiagnosticSeverity::Error)
      return;
    fault = buffer.getBufferIdentifier();
    if (auto place = d.getLocation()->findInstanceOf<mlir::FileLineColLoc>())
      fault += llvm::formatv(":{0}:{1}", place.getLine(), place.getColumn());
    else if (auto name = d.getLocation()->findInstanceOf<mlir::NameLoc>())
      fault += llvm::formatv(": at '{0}'", name.getName().getValue());
    fault += ": " + d.str();
  });
  mlir::OwningOpRef<ModuleOp> module =
      mlir::parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return makeError("{0}", fault);
  return module;
}

void printMlir(ModuleOp module, raw_ostream &out) {
  bool hasNames = module
                      .walk([](Operation *op) {
                        return op->getLoc()->findInstanceOf<mlir::NameLoc>()
                                   ? mlir::WalkResult::interrupt()
                                   : mlir::WalkResult::advance();
                      })
                      .wasInterrupted();
  mlir::OpPrintingFlags flags;
  if (hasNames)
    flags.enableDebugInfo();
  module->print(out, flags);
}

} // namespace tac
