// What the probe needs of a processor: one buffer, and kernels that add to it.
#pragma once

#include "tac/support/Error.h"

#include <functional>
#include <memory>

namespace tac::probe {

/// The floats that one thread of a kernel owns.
constexpr size_t floatsPerItem = 4;
constexpr size_t bytesPerItem = floatsPerItem * sizeof(float);
/// The largest work group that every Vulkan device has. All runs and transfers
/// cover a multiple of this many items.
constexpr uint32_t groupItems = 128;
constexpr size_t maxTransferBytes = size_t{16} << 20;

/// Each kernel adds `steps` to every float of its items, in place, so the
/// buffer ends up with an exact count of the work that was done.
enum class Kernel : uint8_t {
  /// With one addition.
  Add,
  /// The long way. Eight chains start at small integers. In a step each goes
  /// eight times through x = x * flip + offset, the last time with offset + 1.
  /// As `flip` is -1, that leaves it one higher. No value is rounded, denormal
  /// or infinite, and no compiler can know that.
  CountInFloat,
  /// Likewise in fp16.
  CountInHalf,
};
constexpr size_t kernelCount = 3;
constexpr size_t countingChains = 8;
constexpr size_t multiplyAddsPerStep = 8;
/// The chains must stay below 2048, where fp16 starts to skip integers.
constexpr uint32_t maxSteps = 1024;

/// What every kernel is passed after the buffer.
struct KernelArguments {
  uint32_t steps;
  float flip = -1;
  float offset = 3;
};

struct Run {
  Kernel kernel = Kernel::Add;
  /// Counted from the start of the buffer.
  uint32_t items = groupItems;
  uint32_t steps = 1;
  /// Dispatches in a row, each of which waits for the one before.
  uint32_t repeats = 1;
};

/// Each call returns once the device has finished.
class Backend {
public:
  virtual ~Backend() = default;

  /// `first` counts floats. At most maxTransferBytes move at once.
  virtual Error upload(size_t first, ArrayRef<float> values) = 0;
  virtual Error download(size_t first, llvm::MutableArrayRef<float> values) = 0;
  virtual Error execute(const Run &run) = 0;
};

/// In order of preference.
enum class DeviceKind : uint8_t { DiscreteGpu, IntegratedGpu, Other, Cpu };

struct Device {
  /// "opencl" or "vulkan", or empty for the host.
  StringRef api;
  /// The position among that API's devices.
  size_t index = 0;
  std::string name;
  DeviceKind kind = DeviceKind::Other;
  bool hasHalf = false;
  /// The largest buffer that one dispatch can cover.
  uint64_t maxBufferBytes = UINT64_MAX;
  /// Allocates the buffer and compiles the kernels.
  std::function<Expected<std::unique_ptr<Backend>>(size_t bufferBytes)> open;
};

/// The calling thread.
Device hostDevice();
/// These load their API's library. They leave `api` and `index` unset.
Expected<std::vector<Device>> findOpenClDevices();
Expected<std::vector<Device>> findVulkanDevices();

} // namespace tac::probe
