#include "tac/hardwares/probe/Driver.h"

#include <dlfcn.h>

namespace tac::probe {

DriverLibrary::DriverLibrary(StringRef name) {
  // llvm::sys::DynamicLibrary would load it globally, and with it the LLVM
  // that a driver brings along.
  auto load = [&](StringRef suffix) {
    handle = dlopen((name + suffix).str().c_str(), RTLD_NOW | RTLD_LOCAL);
    return handle != nullptr;
  };
  if (load(".so.1"))
    return;
  std::string cause = dlerror();
  if (!load(".so"))
    fault = "cannot load " + cause;
}

void *DriverLibrary::findSymbol(const char *name) {
  void *symbol = handle ? dlsym(handle, name) : nullptr;
  if (!symbol && fault.empty())
    fault = llvm::formatv("its library is too old to have {0}", name);
  return symbol;
}

Error DriverLibrary::check() const {
  return fault.empty() ? Error::success() : makeError("{0}", fault);
}

} // namespace tac::probe
