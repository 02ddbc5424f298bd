#include "tac/hardwares/Plugin.h"

#include <dlfcn.h>

namespace tac {

Error loadPlugin(StringRef path, Registry &registry) {
  // Under Python this library's symbols are local. A plugin has to see them, or
  // it gets type IDs of its own that silently match nothing.
  Dl_info self;
  if (dladdr(reinterpret_cast<void *>(&loadPlugin), &self))
    dlopen(self.dli_fname, RTLD_LAZY | RTLD_GLOBAL | RTLD_NOLOAD);

  // A bare name means a file here, and not one on the library path.
  std::string file = ((path.contains('/') ? "" : "./") + path).str();
  void *library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return makeError("{0}: cannot load the plugin: {1}", path, dlerror());
  auto *entry = reinterpret_cast<const PluginInfo *(*)()>(
      dlsym(library, "tacPluginInfo"));
  const PluginInfo *info = entry ? entry() : nullptr;
  if (!info)
    return makeError("{0}: not a tac plugin: it lacks TAC_HARDWARE_PLUGIN",
                     path);
  if (info->apiVersion != pluginApiVersion)
    return makeError("{0}: the plugin was built for version {1} of the plugin "
                     "interface, and this is version {2}; build it again",
                     path, info->apiVersion, pluginApiVersion);
  info->registerWith(registry);
  return Error::success();
}

} // namespace tac
