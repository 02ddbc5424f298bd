// What the OpenCL and Vulkan back ends share: loading at run time, and cleanup.
#pragma once

#include "tac/support/Error.h"

#include <functional>

namespace tac::probe {

/// A shared library that stays loaded, since drivers leave threads running.
class DriverLibrary {
public:
  /// Loads `name`.so.1, or `name`.so as Android calls it.
  explicit DriverLibrary(StringRef name);

  /// Null if the library or the function is missing.
  template <typename Function>
  Function *find(const char *name) {
    return reinterpret_cast<Function *>(findSymbol(name));
  }

  /// Names the first thing that was missing.
  Error check() const;

private:
  void *findSymbol(const char *name);

  void *handle = nullptr;
  std::string fault;
};

/// Declares a member for a function of an API, in a struct that starts with a
/// DriverLibrary called `library`.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define TAC_DRIVER_FUNCTION(name)                                              \
  decltype(::name) *name = library.find<decltype(::name)>(#name)
// NOLINTEND(bugprone-macro-parentheses)

/// Releases a driver's objects, the newest first.
class Releaser {
public:
  Releaser() = default;
  Releaser(const Releaser &) = delete;
  Releaser &operator=(const Releaser &) = delete;
  ~Releaser() {
    for (const auto &release : llvm::reverse(releases))
      release();
  }

  template <typename Function, typename... Args>
  void add(Function *release, Args... args) {
    releases.emplace_back([=] { release(args...); });
  }

private:
  std::vector<std::function<void()>> releases;
};

} // namespace tac::probe
