// What every program does on its way in and out.
#pragma once

#include "tac/support/Error.h"

#include "llvm/Support/CommandLine.h"

namespace tac {

namespace cl = llvm::cl;

/// Parses the command line, with --help showing only `categories`, and calls
/// `run`. Returns the exit status: 1, after printing the cause, if it fails.
int runProgram(int argc, char **argv, StringRef name, StringRef overview,
               ArrayRef<const cl::OptionCategory *> categories,
               function_ref<Error()> run);

/// Prints each on standard error.
void printNotes(ArrayRef<std::string> notes);

} // namespace tac
