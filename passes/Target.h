// The devices to plan for, each with the rewrites that it may use.
#pragma once

#include "tac/hardwares/Profile.h"
#include "tac/passes/Options.h"

namespace tac {

/// Immutable, and so safe to share among threads.
struct Target {
  Options options;
  Profile profile;
  /// The built-in rewrites, then those of the registry.
  std::vector<Rewrite> allRewrites;
  /// For each of the profile's devices, in the order of `allRewrites`. Empty if
  /// rewrites are off.
  std::vector<std::vector<const Rewrite *>> rewrites;

  /// Loads the plugins and the configs.
  static Expected<std::shared_ptr<const Target>> create(Options options);

  size_t deviceCount() const { return profile.devices.size(); }
  const Hardware &hardware(unsigned device) const {
    return *profile.devices[device].hardware;
  }
};

} // namespace tac
