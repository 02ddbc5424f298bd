#include "tac/cost_models/fit/LeftOut.h"

#include "tac/cost_models/MeasuredTimes.h"
#include "tac/cost_models/fit/FitDevice.h"
#include "tac/cost_models/fit/Statistics.h"

#include "llvm/Support/FormatVariadic.h"

#include <cmath>

namespace tac {
namespace {

constexpr size_t minFamilies = 3;
constexpr size_t maxFamilyFolds = 25;
constexpr size_t opFolds = 5;

/// For each sample, the round in which it is left out.
struct Folds {
  std::string method;
  size_t count = 0;
  std::vector<size_t> ops;
  std::vector<size_t> models;
};

/// Numbers keys in the order in which they come, going round after `limit`.
template <typename Key>
struct Dealer {
  size_t limit;
  std::map<Key, size_t> dealt;

  size_t deal(const Key &key) {
    return dealt.try_emplace(key, dealt.size() % limit).first->second;
  }
};

Folds foldByFamily(const Measurements &measurements) {
  Folds folds;
  Dealer<std::string> dealer{maxFamilyFolds};
  for (const OpSample &op : measurements.ops)
    folds.ops.push_back(dealer.deal(op.family));
  for (const ModelSample &model : measurements.models)
    folds.models.push_back(dealer.deal(model.family));
  folds.count = std::min(dealer.dealt.size(), maxFamilyFolds);
  folds.method = llvm::formatv("{0} model families, left out in {1} rounds",
                               dealer.dealt.size(), folds.count);
  return folds;
}

/// Whole models hold the ops that are left out, so they take no part.
Folds foldByOp(const Measurements &measurements) {
  Folds folds;
  Dealer<OpIdentity> dealer{opFolds};
  for (const OpSample &op : measurements.ops)
    folds.ops.push_back(dealer.deal(OpIdentity(op.work)));
  folds.count = std::min(dealer.dealt.size(), opFolds);
  folds.method = llvm::formatv("{0} distinct ops, left out in {1} rounds",
                               dealer.dealt.size(), folds.count);
  return folds;
}

template <typename Sample>
std::vector<Sample> without(size_t fold, const std::vector<Sample> &samples,
                            ArrayRef<size_t> folds) {
  std::vector<Sample> kept;
  for (auto [own, sample] : llvm::zip_first(folds, samples))
    if (own != fold)
      kept.push_back(sample);
  return kept;
}

NumericType mainTypeOf(const ModelSample &model) {
  return std::ranges::max(model.ops, {}, &OpWork::arithmetic).type;
}

/// `ratios` are of predicted to measured time.
ErrorSummary summarize(std::vector<double> ratios) {
  if (ratios.empty())
    return {};
  for (double &ratio : ratios)
    ratio = std::abs(ratio - 1);
  double close = llvm::count_if(ratios, [](double e) { return e <= 0.1; });
  return {ratios.size(), median(ratios), close / ratios.size()};
}

} // namespace

std::optional<LeftOutErrors> leftOutErrors(const Measurements &measurements) {
  Folds folds = foldByFamily(measurements);
  if (folds.count < minFamilies)
    folds = foldByOp(measurements);
  if (folds.count < 2)
    return std::nullopt;

  std::vector<double> ops, opSums;
  std::array<std::vector<double>, numericTypeCount> runs;
  std::map<std::string, std::pair<double, double>> sums;
  Measurements rest = measurements;
  for (size_t fold = 0; fold < folds.count; ++fold) {
    rest.ops = without(fold, measurements.ops, folds.ops);
    rest.models = without(fold, measurements.models, folds.models);
    DeviceFit fit = fitDevice(rest);
    for (auto [own, op] : llvm::zip_first(folds.ops, measurements.ops))
      if (own == fold) {
        double predicted = fit.formula.alone(op.work);
        ops.push_back(predicted / op.time);
        sums[op.model].first += predicted;
        sums[op.model].second += op.time;
      }
    for (auto [own, model] : llvm::zip_first(folds.models, measurements.models))
      if (own == fold)
        runs[size_t(mainTypeOf(model))].push_back(fit.predict(model) /
                                                  model.time);
  }
  for (auto [predicted, measured] : llvm::make_second_range(sums))
    opSums.push_back(predicted / measured);
  LeftOutErrors errors{folds.method, summarize(ops), summarize(opSums)};
  llvm::transform(runs, errors.runs.begin(), summarize);
  return errors;
}

} // namespace tac
