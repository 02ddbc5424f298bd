// The measuring procedure on simulated GPUs, whose clock is simulated too.
#include "TestSupport.h"

#include "tac/hardwares/probe/Devices.h"
#include "tac/hardwares/probe/Report.h"

#include <map>

namespace tac::probe {
namespace {

using test::messageOf;
using test::valueOf;
using testing::HasSubstr;

struct Speeds {
  double gigaOps, gigabytes, transferGigabytes, dispatch, wait;
  /// Any smaller run leaves part of the device idle.
  uint32_t threads;
};
constexpr Speeds discreteGpu{60000, 3000, 25, 2, 10, 1 << 18};
constexpr Speeds slowPhoneGpu{35, 6, 3, 40, 4500, 1 << 10};

struct Simulation {
  Speeds speeds;
  bool skipsHalfSteps = false;
  double now = 0, longestRun = 0;
};

class SimulatedBackend : public Backend {
public:
  SimulatedBackend(Simulation &world, size_t bytes)
      : world(world), speeds(world.speeds), buffer(bytes / sizeof(float)) {}

  Error upload(size_t first, ArrayRef<float> values) override {
    llvm::copy(values, transfer(first, values.size()));
    return Error::success();
  }

  Error download(size_t first, llvm::MutableArrayRef<float> values) override {
    std::copy_n(transfer(first, values.size()), values.size(), values.begin());
    return Error::success();
  }

  Error execute(const Run &run) override {
    double items = std::max(run.items, speeds.threads);
    double gigaOps =
        speeds.gigaOps * (run.kernel == Kernel::CountInHalf ? 2 : 1);
    double kernel = run.kernel == Kernel::Add
                        ? 32e-3 * run.items / speeds.gigabytes
                        : 512e-3 * items * run.steps / gigaOps;
    double time = speeds.wait + run.repeats * (speeds.dispatch + kernel);
    // Like a driver that compiles a kernel when it first runs.
    world.now +=
        time + (std::exchange(last, run.kernel) != run.kernel ? 3e5 : 0);
    world.longestRun = std::max(world.longestRun, time);
    bool skips = world.skipsHalfSteps && run.kernel == Kernel::CountInHalf;
    pending[run.items * floatsPerItem] += run.repeats * (run.steps - skips);
    return Error::success();
  }

private:
  float *transfer(size_t first, size_t floats) {
    world.now += speeds.wait + 4e-3 * floats / speeds.transferGigabytes;
    float *data = buffer.data();
    for (auto [count, added] : std::exchange(pending, {}))
      for (size_t i = 0; i < count; ++i)
        data[i] += added;
    return data + first;
  }

  Simulation &world;
  Speeds speeds;
  std::vector<float> buffer;
  /// What is yet to be added to the first so many floats.
  std::map<size_t, float> pending;
  Kernel last = Kernel::Add;
};

Expected<Figures> simulate(Simulation &world) {
  Device device{
      .api = "simulated",
      .hasHalf = true,
      .maxBufferBytes = 32 << 20,
      .open = [&](size_t bytes) -> Expected<std::unique_ptr<Backend>> {
        return std::make_unique<SimulatedBackend>(world, bytes);
      }};
  return measure(device, [](StringRef) {}, [&] { return world.now; });
}

TEST(Probe, RecoversTheSpeedsOfFastAndSlowGpus) {
  for (Speeds speeds : {discreteGpu, slowPhoneGpu}) {
    Simulation world{speeds};
    Figures figures = valueOf(simulate(world));
    EXPECT_NEAR(figures.floatGigaOps / speeds.gigaOps, 1, 0.02);
    EXPECT_NEAR(*figures.halfGigaOps / speeds.gigaOps, 2, 0.04);
    EXPECT_NEAR(figures.gigabytesPerSecond / speeds.gigabytes, 1, 0.1);
    EXPECT_NEAR(figures.upload.gigabytesPerSecond / speeds.transferGigabytes, 1,
                0.02);
    EXPECT_NEAR(figures.download.gigabytesPerSecond / speeds.transferGigabytes,
                1, 0.02);
    EXPECT_NEAR(figures.dispatch / speeds.dispatch, 1, 0.05);
    EXPECT_NEAR(figures.roundTrip / (speeds.wait + speeds.dispatch), 1, 0.02);
    EXPECT_LT(world.longestRun, 200e3);
    EXPECT_LT(world.now, 10e6);
  }
}

TEST(Probe, RefusesAKernelThatSkipsWork) {
  Simulation world{.speeds = slowPhoneGpu, .skipsHalfSteps = true};
  EXPECT_THAT(messageOf(simulate(world)),
              HasSubstr("fp16 arithmetic: wrong result: element 0"));
}

TEST(Probe, ChoosesADevice) {
  std::vector<Device> devices = {
      {"opencl", 0, "pthread", DeviceKind::Cpu},
      {"vulkan", 0, "Iris Xe", DeviceKind::IntegratedGpu},
      {"vulkan", 1, "Radeon RX", DeviceKind::DiscreteGpu}};
  EXPECT_EQ(valueOf(chooseDevice(devices, "")).name, "Radeon RX");
  EXPECT_EQ(valueOf(chooseDevice(devices, "IRIS")).name, "Iris Xe");
  EXPECT_EQ(valueOf(chooseDevice(devices, "1")).name, "Radeon RX");
  EXPECT_THAT(messageOf(chooseDevice(devices, "0")),
              HasSubstr("matches 2 devices"));
  EXPECT_THAT(messageOf(chooseDevice(devices, "2")),
              HasSubstr("no device matches '2'"));
}

Json gpuWith(std::optional<double> halfGigaOps) {
  Figures figures{.floatGigaOps = 1000,
                  .halfGigaOps = halfGigaOps,
                  .gigabytesPerSecond = 40,
                  .dispatch = 5,
                  .roundTrip = 500,
                  .upload = {480, 4},
                  .download = {530, 2}};
  return configOf({{}, figures, figures})["devices"]["GPU"];
}

TEST(Probe, UsesHalfPrecisionOnlyWhereItPays) {
  Json fast = gpuWith(2000);
  EXPECT_EQ(fast["precision"], "fp16");
  EXPECT_EQ(fast["latency"]["giga_ops_per_s"]["float"], 500);
  EXPECT_EQ(fast["latency"]["gigabytes_per_s"], 40);
  for (Json slow : {gpuWith(16), gpuWith(std::nullopt)}) {
    EXPECT_EQ(slow["precision"], "fp32");
    EXPECT_EQ(slow["latency"]["giga_ops_per_s"]["float"], 250);
    EXPECT_EQ(slow["latency"]["gigabytes_per_s"], 20);
  }
}

TEST(Probe, ChargesTheWaitOnce) {
  Json gpu = gpuWith(std::nullopt);
  EXPECT_EQ(gpu["launch"], 500);
  EXPECT_EQ(gpu["upload"], Json({{"fixed", 5}, {"per_byte", 0.00025}}));
  EXPECT_EQ(gpu["download"], Json({{"fixed", 30}, {"per_byte", 0.0005}}));
}

} // namespace
} // namespace tac::probe
