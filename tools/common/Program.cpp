#include "Program.h"

#include "tac/support/Text.h"

#include <csignal>

namespace tac {

int runProgram(int argc, char **argv, StringRef name, StringRef overview,
               ArrayRef<const cl::OptionCategory *> categories,
               function_ref<Error()> run) {
  // A closed pipe or a limit on file size is then an error like any other.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (auto &entry : cl::getRegisteredOptions()) {
    cl::Option *option = entry.second;
    if (option->ArgStr != "help" && option->ArgStr != "help-hidden" &&
        option->ArgStr != "version" &&
        !llvm::is_contained(categories, option->Categories.back()) &&
        option->getOptionHiddenFlag() == cl::NotHidden)
      option->setHiddenFlag(cl::Hidden);
  }
  cl::SetVersionPrinter(
      [name](raw_ostream &out) { out << name << ' ' << version() << '\n'; });
  cl::ParseCommandLineOptions(argc, argv, overview);

  Error error = run();
  llvm::outs().flush();
  if (std::error_code code = llvm::outs().error(); code && !error)
    error = makeError("cannot write to standard output: {0}", code.message());
  llvm::outs().clear_error();
  bool failed = static_cast<bool>(error);
  // An empty message means that diagnostics have been printed already.
  if (std::string message = llvm::toString(std::move(error)); !message.empty())
    llvm::errs() << name << ": error: " << printable(message, true) << '\n';
  llvm::errs().clear_error();
  return failed ? 1 : 0;
}

void printNotes(ArrayRef<std::string> notes) {
  for (const std::string &note : notes)
    llvm::errs() << "note: " << printable(note) << '\n';
}

} // namespace tac
