// The probe's kernels for the CPU.
#pragma once

#include "tac/hardwares/probe/Backend.h"

namespace tac::probe {

/// Runs Kernel::Add or CountInFloat with the widest vectors that this CPU has.
void runHostKernel(Kernel kernel, llvm::MutableArrayRef<float> data,
                   KernelArguments arguments);

} // namespace tac::probe
