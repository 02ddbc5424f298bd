#include "tac/passes/MlirText.h"

#include "tac/dialect/Diagnostics.h"
#include "tac/support/Files.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Parser/Parser.h"
#include "llvm/Support/SourceMgr.h"

namespace tac {

bool isMlir(llvm::MemoryBufferRef buffer) {
  // What is neither text nor bytecode gets the error of the .tflite reader.
  StringRef bytes = buffer.getBuffer();
  return mlir::isBytecode(buffer) ||
         !(bytes.empty() || bytes.take_front(64).contains('\0') ||
           buffer.getBufferIdentifier().ends_with_insensitive(".tflite"));
}

std::unique_ptr<llvm::MemoryBuffer> parsableCopy(llvm::MemoryBufferRef buffer) {
  return llvm::MemoryBuffer::getMemBufferCopy(
      withoutByteOrderMark(buffer.getBuffer()), buffer.getBufferIdentifier());
}

Error checkNesting(llvm::MemoryBufferRef buffer) {
  constexpr size_t maxDepth = 256;
  StringRef text = mlir::isBytecode(buffer) ? "" : buffer.getBuffer();
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
    case '"':
      for (++i; i < text.size() && text[i] != '"' && text[i] != '\n'; ++i)
        i += text[i] == '\\';
      break;
    case '/':
      if (text.substr(i).starts_with("//"))
        i = std::min(text.find('\n', i), text.size());
      break;
    case '-':
      i += text.substr(i).starts_with("->");
      break;
    case '(':
    case '[':
    case '{':
    case '<':
      if (++depth > maxDepth)
        return makeError("{0}:{1}: brackets nest more than {2} deep",
                         buffer.getBufferIdentifier(),
                         text.take_front(i).count('\n') + 1, maxDepth);
      break;
    case ')':
    case ']':
    case '}':
    case '>':
      depth -= depth > 0;
      break;
    default:
      break;
    }
  }
  return Error::success();
}

Expected<mlir::OwningOpRef<ModuleOp>> parseMlir(llvm::MemoryBufferRef buffer,
                                                MLIRContext &context) {
  TAC_TRY(checkNesting(buffer));
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(parsableCopy(buffer), {});
  Diagnostics diagnostics(context, buffer.getBufferIdentifier());
  mlir::OwningOpRef<ModuleOp> module =
      mlir::parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    return diagnostics.takeError();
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
