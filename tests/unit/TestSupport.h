// What the unit tests share for looking into errors.
#pragma once

#include "tac/support/Error.h"

#include <gmock/gmock.h>

#include <stdexcept>

namespace tac::test {

/// The error's message; empty for success.
inline std::string messageOf(Error error) {
  return llvm::toString(std::move(error));
}

template <typename T>
std::string messageOf(Expected<T> value) {
  return messageOf(value.takeError());
}

/// The value; an error ends the test as a failure.
template <typename T>
T valueOf(Expected<T> value) {
  if (!value)
    throw std::runtime_error(messageOf(value.takeError()));
  return std::move(*value);
}

} // namespace tac::test
