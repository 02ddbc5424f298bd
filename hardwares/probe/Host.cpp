// The CPU as a back end, so that it is measured just as the devices are.
#include "tac/hardwares/probe/kernels/HostKernels.h"

namespace tac::probe {
namespace {

class HostBackend : public Backend {
public:
  explicit HostBackend(size_t bytes) : buffer(bytes / sizeof(float)) {}

  Error upload(size_t first, ArrayRef<float> values) override {
    llvm::copy(values, &buffer[first]);
    return Error::success();
  }

  Error download(size_t first, llvm::MutableArrayRef<float> values) override {
    std::copy_n(&buffer[first], values.size(), values.begin());
    return Error::success();
  }

  Error execute(const Run &run) override {
    for (uint32_t repeat = 0; repeat < run.repeats; ++repeat)
      runHostKernel(run.kernel, {buffer.data(), run.items * floatsPerItem},
                    {run.steps});
    return Error::success();
  }

private:
  std::vector<float> buffer;
};

} // namespace

Device hostDevice() {
  return {.name = "one core of the host",
          .kind = DeviceKind::Cpu,
          .open = [](size_t bytes) -> Expected<std::unique_ptr<Backend>> {
            return std::make_unique<HostBackend>(bytes);
          }};
}

} // namespace tac::probe
