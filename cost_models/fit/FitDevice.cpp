#include "tac/cost_models/fit/FitDevice.h"

#include "tac/cost_models/MeasuredTimes.h"
#include "tac/cost_models/PackedNumbers.h"
#include "tac/cost_models/fit/FitCosts.h"
#include "tac/cost_models/fit/Shifts.h"

#include <cmath>

namespace tac {
namespace {

/// As `opNoise`, for whole models. There are enough costs to match a few of
/// them exactly, however wrongly, so they are trusted only in numbers.
double modelNoise(size_t count) { return std::clamp(5.0 / count, 0.025, 0.3); }

/// The line through the samples that has the least relative error, found by
/// fitting its two parts in turn.
std::optional<TransferFit> fitTransfer(ArrayRef<TransferSample> samples) {
  if (samples.empty())
    return std::nullopt;
  TransferFit fit;
  for (int round = 0; round < 20; ++round) {
    std::vector<std::pair<double, double>> slopes, intercepts;
    for (auto [bytes, time] : samples)
      slopes.emplace_back((time - fit.fixed) / std::max(bytes, 1.0),
                          bytes / time);
    fit.perByte = std::max(0.0, weightedMedian(slopes));
    for (auto [bytes, time] : samples)
      intercepts.emplace_back(time - fit.perByte * bytes, 1 / time);
    fit.fixed = std::max(0.0, weightedMedian(intercepts));
  }
  return TransferFit{rounded(fit.fixed), rounded(fit.perByte)};
}

/// The launch cost that leaves whole models with the least relative error.
double launchLeftOver(const DeviceFit &fit, ArrayRef<ModelSample> models) {
  std::vector<std::pair<double, double>> rests;
  for (const ModelSample &model : models)
    rests.emplace_back(model.time - fit.predict(model), 1 / model.time);
  return rounded(std::max(0.0, weightedMedian(rests)));
}

} // namespace

double DeviceFit::transferTime(const ModelSample &model) const {
  auto time = [](const std::optional<TransferFit> &transfer, double bytes) {
    return transfer ? transfer->fixed + transfer->perByte * bytes : 0;
  };
  return time(upload, model.inputBytes) + time(download, model.outputBytes);
}

double DeviceFit::predict(const ModelSample &model) const {
  double time = launch.value_or(0) + transferTime(model);
  for (const OpWork &work : model.ops)
    time +=
        fuses && work.isFusible() ? formula.fused(work) : formula.alone(work);
  return time;
}

std::vector<DistinctOp> distinctOps(ArrayRef<OpSample> samples) {
  std::map<OpIdentity, std::pair<OpWork, std::vector<double>>> groups;
  for (const OpSample &sample : samples) {
    auto &[work, times] = groups[OpIdentity(sample.work)];
    work = sample.work;
    // An op that has a time of its own was not fused.
    work.fusesIntoProducer = false;
    times.push_back(sample.time);
  }
  std::vector<DistinctOp> ops;
  for (auto &[work, times] : llvm::make_second_range(groups))
    ops.push_back({work, median(times), std::sqrt(times.size())});
  return ops;
}

DeviceFit fitDevice(const Measurements &measurements) {
  DeviceFit fit;
  bool isHost = measurements.isHost;
  fit.fuses = !isHost;
  fit.upload = fitTransfer(measurements.uploads);
  fit.download = fitTransfer(measurements.downloads);
  if (!measurements.launches.empty())
    fit.launch = rounded(median(measurements.launches));
  bool findsLaunch = !isHost && !fit.launch && !measurements.models.empty();

  std::vector<DistinctOp> ops = distinctOps(measurements.ops);
  std::vector<Observation> observations;
  observations.reserve(ops.size() + measurements.models.size());
  for (const DistinctOp &op : ops)
    observations.push_back(
        {.ops = op.work, .time = op.time, .weight = op.weight / opNoise});
  for (const ModelSample &model : measurements.models)
    observations.push_back({model.ops, model.time,
                            fit.launch.value_or(0) + fit.transferTime(model),
                            findsLaunch,
                            1 / modelNoise(measurements.models.size())});
  fit.formula = fitCosts(observations, isHost);
  fitCorrection(fit.formula, ops, isHost);
  if (findsLaunch)
    fit.launch = launchLeftOver(fit, measurements.models);
  return fit;
}

} // namespace tac
