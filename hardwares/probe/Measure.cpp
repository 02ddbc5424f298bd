#include "tac/hardwares/probe/Measure.h"

#include <bit>
#include <chrono>

namespace tac::probe {
namespace {

// Times are in microseconds.

/// A run grows until it takes this many round trips, within these limits. It
/// may end up twice as long, which is still far from any watchdog.
constexpr double roundTripsPerRun = 10;
constexpr double shortestRun = 25e3, longestRun = 100e3;
/// Long enough for a GPU to raise its clock.
constexpr double samplingTime = 400e3;
constexpr size_t minSamples = 3, maxSamples = 1000;

/// Several times the caches of each kind of device.
constexpr uint64_t discreteBufferBytes = 256 << 20,
                   sharedBufferBytes = 128 << 20;
/// With fewer steps, starting and gathering the chains would show.
constexpr uint32_t minCountingSteps = 64;
/// Enough threads to fill the widest GPU several times over.
constexpr uint32_t maxCountingItems = 1 << 22;
constexpr uint32_t maxRepeats = 1024;
constexpr size_t maxTransferFloats = maxTransferBytes / sizeof(float);

/// The period is prime, so that data at a wrong offset does not pass.
float initialValue(size_t position) { return position % 4093; }

/// What is left of `time` after a fixed cost. Noise must not leave nothing.
double beyond(double time, double fixed) {
  return std::max({time - fixed, time / 10, 1e-3});
}

double billionsPerSecond(double amount, double time) {
  return amount / time / 1e3;
}

/// Doubles the first dimension of `run` that is below its limit, if any is.
bool grow(Run &run, const Run &limit) {
  for (uint32_t Run::*dimension : {&Run::items, &Run::steps, &Run::repeats})
    if (run.*dimension < limit.*dimension) {
      run.*dimension *= 2;
      return true;
    }
  return false;
}

struct Samples {
  size_t count;
  /// Whatever else the machine does only slows a run, so rates use the best.
  double best;
  /// Waking a thread or a device is a real part of a short wait.
  double median;
};

class Meter {
public:
  Meter(Backend &backend, size_t bufferBytes, Clock clock)
      : backend(backend), clock(clock), bufferItems(bufferBytes / bytesPerItem),
        scratch(maxTransferFloats) {}

  /// Must come first: the other figures leave it out.
  Expected<double> measureRoundTrip() {
    // Fresh memory may hold denormals, or have no pages yet.
    TAC_TRY(fill(bufferItems * floatsPerItem));
    TAC_TRY(backend.execute({}));
    TAC_ASSIGN(Samples samples, sampleChecked({}));
    return roundTrip = samples.median;
  }

  Expected<double> measureDispatch() {
    Run run;
    TAC_ASSIGN(double time, timeGrown(run, {.repeats = maxRepeats}));
    return time / run.repeats;
  }

  Expected<double> measureArithmetic(Kernel kernel) {
    Run run{.kernel = kernel, .steps = minCountingSteps};
    Run limit{.items = std::min(bufferItems, maxCountingItems),
              .steps = maxSteps};
    TAC_ASSIGN(double time, timeGrown(run, limit));
    return billionsPerSecond(2.0 * run.items * run.steps * floatsPerItem *
                                 countingChains * multiplyAddsPerStep,
                             time);
  }

  Expected<double> measureBandwidth() {
    Run run;
    TAC_ASSIGN(double time,
               timeGrown(run, {.items = bufferItems, .repeats = maxRepeats}));
    return billionsPerSecond(2.0 * bytesPerItem * run.items * run.repeats,
                             time);
  }

  Expected<TransferFigures> measureUpload() {
    return measureTransfer(
        [&](Floats values) { return backend.upload(0, values); });
  }

  Expected<TransferFigures> measureDownload() {
    return measureTransfer(
        [&](Floats values) { return backend.download(0, values); });
  }

private:
  using Floats = llvm::MutableArrayRef<float>;

  Expected<double> timeOnce(function_ref<Error()> action) {
    double start = clock();
    TAC_TRY(action());
    return clock() - start;
  }

  Expected<Samples> sample(function_ref<Error()> action,
                           double budget = samplingTime) {
    std::vector<double> times;
    double spent = 0;
    while (times.size() < minSamples ||
           (spent < budget && times.size() < maxSamples)) {
      TAC_ASSIGN(times.emplace_back(), timeOnce(action));
      spent += times.back();
    }
    llvm::sort(times);
    return Samples{times.size(), times.front(), times[times.size() / 2]};
  }

  Expected<Samples> sampleChecked(const Run &run) {
    size_t floats = run.items * floatsPerItem;
    TAC_TRY(fill(floats));
    TAC_ASSIGN(Samples samples, sample([&] { return backend.execute(run); }));
    TAC_TRY(check(floats, samples.count * run.repeats * run.steps));
    return samples;
  }

  /// Grows `run` to suit the device. Gives its time without the round trip.
  Expected<double> timeGrown(Run &run, const Run &limit) {
    double target =
        std::clamp(roundTripsPerRun * roundTrip, shortestRun, longestRun);
    // One long run proves nothing: the driver may have been compiling.
    for (size_t longRuns = 0; longRuns < minSamples;) {
      TAC_ASSIGN(double time, timeOnce([&] { return backend.execute(run); }));
      longRuns = time < target ? 0 : longRuns + 1;
      if (time < target && !grow(run, limit))
        break;
    }
    TAC_ASSIGN(Samples samples, sampleChecked(run));
    return beyond(samples.best, roundTrip);
  }

  Expected<TransferFigures> measureTransfer(function_ref<Error(Floats)> move) {
    // Both sides start with the same values, and must still have them after.
    Floats all = scratch;
    TAC_TRY(fill(all.size()));
    auto sampleFirst = [&](size_t floats) {
      return sample([&] { return move(all.take_front(floats)); },
                    samplingTime / 4);
    };
    TAC_ASSIGN(Samples small, sampleFirst(groupItems * floatsPerItem));
    TAC_ASSIGN(Samples large, sampleFirst(all.size()));
    TAC_TRY(compare(0, all, 0));
    TAC_TRY(check(all.size(), 0));
    return TransferFigures{
        small.median,
        billionsPerSecond(maxTransferBytes, beyond(large.best, small.best))};
  }

  /// Visits the buffer's first `floats` in pieces that one transfer can move.
  Error forEachPiece(size_t floats, function_ref<Error(size_t, Floats)> visit) {
    for (size_t first = 0; first < floats; first += scratch.size())
      TAC_TRY(visit(first, Floats(scratch).take_front(floats - first)));
    return Error::success();
  }

  Error fill(size_t floats) {
    return forEachPiece(floats, [&](size_t first, Floats piece) {
      for (size_t i = 0; i < piece.size(); ++i)
        piece[i] = initialValue(first + i);
      return backend.upload(first, piece);
    });
  }

  /// Whether each float has grown by `added` since it was filled.
  Error check(size_t floats, size_t added) {
    return forEachPiece(floats, [&](size_t first, Floats piece) -> Error {
      llvm::fill(piece, -1.0F);
      TAC_TRY(backend.download(first, piece));
      return compare(first, piece, added);
    });
  }

  static Error compare(size_t first, ArrayRef<float> piece, size_t added) {
    static_assert(maxSamples * std::max(maxSteps, maxRepeats) < 1 << 23,
                  "floats must hold the counts exactly");
    for (size_t i = 0; i < piece.size(); ++i)
      if (float expected = initialValue(first + i) + added;
          piece[i] != expected)
        return makeError("wrong result: element {0} is {1}, not {2}", first + i,
                         piece[i], expected);
    return Error::success();
  }

  Backend &backend;
  Clock clock;
  uint32_t bufferItems;
  std::vector<float> scratch;
  double roundTrip = 0;
};

Expected<size_t> bufferBytesFor(const Device &device) {
  if (device.maxBufferBytes < maxTransferBytes)
    return makeError("its buffers hold {0} bytes, and the probe needs {1}",
                     device.maxBufferBytes, maxTransferBytes);
  return std::min(std::bit_floor(device.maxBufferBytes),
                  device.kind == DeviceKind::DiscreteGpu ? discreteBufferBytes
                                                         : sharedBufferBytes);
}

} // namespace

double steadyMicroseconds() {
  return std::chrono::duration<double, std::micro>(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

Expected<Figures> measure(const Device &device, Progress progress,
                          Clock clock) {
  progress("preparing kernels");
  TAC_ASSIGN(size_t bytes, bufferBytesFor(device));
  TAC_ASSIGN(std::unique_ptr<Backend> backend, device.open(bytes));
  Meter meter(*backend, bytes, clock);
  auto stage = [&](StringRef name, auto method, auto... args) {
    progress(name);
    return inContext(name, (meter.*method)(args...));
  };

  Figures figures;
  TAC_ASSIGN(figures.roundTrip, stage("round trip", &Meter::measureRoundTrip));
  TAC_ASSIGN(figures.floatGigaOps,
             stage("fp32 arithmetic", &Meter::measureArithmetic,
                   Kernel::CountInFloat));
  if (device.hasHalf) {
    TAC_ASSIGN(figures.halfGigaOps,
               stage("fp16 arithmetic", &Meter::measureArithmetic,
                     Kernel::CountInHalf));
  }
  TAC_ASSIGN(figures.gigabytesPerSecond,
             stage("memory bandwidth", &Meter::measureBandwidth));
  // The host has no queue, and nothing to transfer.
  if (device.api.empty())
    return figures;
  TAC_ASSIGN(figures.dispatch, stage("dispatch", &Meter::measureDispatch));
  TAC_ASSIGN(figures.upload, stage("upload", &Meter::measureUpload));
  TAC_ASSIGN(figures.download, stage("download", &Meter::measureDownload));
  return figures;
}

} // namespace tac::probe
