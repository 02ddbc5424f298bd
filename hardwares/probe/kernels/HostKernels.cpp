#include "tac/hardwares/probe/kernels/HostKernels.h"

#include <cstring>

namespace tac::probe {
namespace {

using Floats = llvm::MutableArrayRef<float>;
using Vector8 = float __attribute__((vector_size(32)));
using Vector16 = float __attribute__((vector_size(64)));

// Inlined, so that each caller compiles these for its own instruction set.

template <typename Vector>
[[gnu::always_inline]] inline void count(Vector &data,
                                         KernelArguments arguments) {
  Vector chains[countingChains];
#pragma GCC unroll 8
  for (size_t chain = 0; chain < countingChains; ++chain)
    chains[chain] = data + static_cast<float>(chain);
  for (uint32_t step = 0; step < arguments.steps; ++step) {
#pragma GCC unroll 8
    for (size_t turn = 1; turn <= multiplyAddsPerStep; ++turn) {
      float offset =
          turn < multiplyAddsPerStep ? arguments.offset : arguments.offset + 1;
#pragma GCC unroll 8
      for (Vector &x : chains)
        x = x * arguments.flip + offset;
    }
  }
  Vector counted = {};
#pragma GCC unroll 8
  for (size_t chain = 0; chain < countingChains; ++chain)
    counted += chains[chain] - (data + static_cast<float>(chain));
  data += counted / static_cast<float>(countingChains);
}

template <typename Vector>
[[gnu::always_inline]] inline void runWith(Kernel kernel, Floats data,
                                           KernelArguments arguments) {
  constexpr size_t lanes = sizeof(Vector) / sizeof(float);
  for (float *at = data.begin(); at != data.end(); at += lanes) {
    Vector values;
    std::memcpy(&values, at, sizeof values);
    if (kernel == Kernel::Add)
      values += static_cast<float>(arguments.steps);
    else
      count(values, arguments);
    std::memcpy(at, &values, sizeof values);
  }
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] void runWithAvx512(Kernel kernel, Floats data,
                                              KernelArguments arguments) {
  runWith<Vector16>(kernel, data, arguments);
}

[[gnu::target("avx2,fma")]] void runWithAvx2(Kernel kernel, Floats data,
                                             KernelArguments arguments) {
  runWith<Vector8>(kernel, data, arguments);
}
#endif

} // namespace

void runHostKernel(Kernel kernel, Floats data, KernelArguments arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return runWithAvx512(kernel, data, arguments);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return runWithAvx2(kernel, data, arguments);
#endif
  // Two NEON registers to a chain, which keeps four pipelines busy.
  runWith<Vector8>(kernel, data, arguments);
}

} // namespace tac::probe
