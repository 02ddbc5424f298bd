// Teaching the relaxation about limits on partitions.
#pragma once

#include "tac/solver/Relaxation.h"

namespace tac::solver {

/// By device: a surcharge on launches, which is the Lagrange multiplier of its
/// limit, such that the bound is higher than that of `plain`. Nothing if
/// `plain` keeps the limits along the spine, or if none is found. `cost` is
/// that of some valid placement.
std::optional<Prices> findSurcharges(const Walk &walk, const Relaxation &plain,
                                     double cost);

} // namespace tac::solver
