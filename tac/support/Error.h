// Errors are values: llvm::Error and llvm::Expected, with a readable message.
#pragma once

#include "tac/support/LLVM.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/FormatVariadic.h"

namespace tac {

/// An error whose message is `format` filled in as by llvm::formatv.
template <typename... Args>
llvm::Error makeError(const char *format, Args &&...args) {
  return llvm::createStringError(
      llvm::formatv(format, std::forward<Args>(args)...).str());
}

/// Puts "`where`: " before the message. Success passes through.
inline llvm::Error inContext(const llvm::Twine &where, llvm::Error error) {
  if (!error)
    return error;
  return llvm::createStringError(where + ": " +
                                 llvm::toString(std::move(error)));
}

template <typename T>
llvm::Expected<T> inContext(const llvm::Twine &where, llvm::Expected<T> value) {
  if (value)
    return value;
  return inContext(where, value.takeError());
}

} // namespace tac

/// Returns from the enclosing function if `expression`, an Error, is a failure.
#define TAC_TRY(expression)                                                    \
  do {                                                                         \
    if (llvm::Error tacError = (expression))                                   \
      return tacError;                                                         \
  } while (false)

/// Moves the value of `expression`, an Expected, into `target`, or returns its
/// error from the enclosing function.
#define TAC_ASSIGN(target, expression)                                         \
  TAC_ASSIGN_VIA(TAC_JOIN(tacExpected, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TAC_ASSIGN_VIA(holder, target, expression)                             \
  auto holder = (expression);                                                  \
  if (!holder)                                                                 \
    return holder.takeError();                                                 \
  target = std::move(*holder)
// NOLINTEND(bugprone-macro-parentheses)
#define TAC_JOIN(a, b) TAC_JOIN_EXPANDED(a, b)
#define TAC_JOIN_EXPANDED(a, b) a##b
