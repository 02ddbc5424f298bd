#include "tac/cost_models/fit/FitCorrection.h"

#include "tac/cost_models/PackedNumbers.h"
#include "tac/cost_models/fit/FitVariants.h"
#include "tac/cost_models/fit/Statistics.h"

#include <cmath>

namespace tac {
namespace {

constexpr size_t treeCount = 48;
constexpr double learningRate = 0.5;
/// Larger errors count as this much, so that outliers do not steer a tree.
constexpr double errorLimit = 0.1;
constexpr size_t binCount = 64;
constexpr size_t minOpsInLeaf = 4;
constexpr size_t minOpsOfKernel = 8;
constexpr size_t minOpsForTrees = 100;

/// An accelerator makes its kernels for all types, and for all products, from a
/// few templates. A CPU has separate code for each, of very uneven quality.
void fitOpFactors(FittedFormula &formula, ArrayRef<DistinctOp> ops,
                  bool isHost) {
  std::map<std::pair<std::string, size_t>, std::vector<double>> groups;
  for (const DistinctOp &op : ops)
    // Custom ops share nothing but that name.
    if (op.work.name != "CUSTOM" && (isHost || !multiplies(kernelOf(op.work))))
      groups[{op.work.name.str(),
              isHost ? FittedFormula::factorOf(op.work) : 0}]
          .push_back(std::log(op.time / formula.alone(op.work)));
  for (auto &[key, errors] : groups) {
    const auto &[name, type] = key;
    double doubt = isHost ? 1 : 2;
    double trust = errors.size() / (errors.size() + doubt);
    double shift = median(errors) * trust;
    if (std::abs(shift) <= 0.05 && !formula.opFactors.contains(name))
      continue;
    double factor = rounded(std::exp(shift));
    auto [entry, isNew] = formula.opFactors.try_emplace(name);
    if (isNew)
      entry->second.fill(isHost ? 1 : factor);
    entry->second[type] = factor;
    // Until uint8, which comes later, has its say.
    if (type == FittedFormula::int8Factor)
      entry->second[FittedFormula::uint8Factor] = factor;
  }
}

struct Point {
  Features features;
  /// How many of each feature's thresholds it is above.
  std::array<uint8_t, featureCount> bins;
  /// The logarithm of measured over predicted time, with the trees so far.
  double error;
  double weight;
  /// In the tree that is being grown.
  size_t node;
};

struct Tally {
  double error = 0;
  double weight = 0;
  size_t count = 0;

  void add(const Point &point) {
    error += point.weight * std::clamp(point.error, -errorLimit, errorLimit);
    weight += point.weight;
    ++count;
  }
  Tally &operator+=(const Tally &other) {
    return *this = {error + other.error, weight + other.weight,
                    count + other.count};
  }
  Tally operator-(const Tally &other) const {
    return {error - other.error, weight - other.weight, count - other.count};
  }
  double mean() const { return count ? error / weight : 0; }
  /// By how much taking away the mean lowers the squared error.
  double explained() const { return error * mean(); }
};

/// Gradient boosting: each tree fits the errors of those before it.
class Booster {
public:
  explicit Booster(std::vector<Point> given) : points(std::move(given)) {
    for (size_t feature = 0; feature < featureCount; ++feature)
      chooseThresholds(feature);
  }

  Tree growTree() {
    Tree tree;
    for (Point &point : points)
      point.node = 0;
    for (size_t node = 0; node < Tree::splitCount; ++node) {
      tree.splits[node] = bestSplit(node);
      for (Point &point : points)
        if (point.node == node)
          point.node = tree.childOf(node, point.features);
    }
    std::array<Tally, Tree::leafCount> tallies;
    for (const Point &point : points)
      tallies[point.node - Tree::splitCount].add(point);
    for (auto [leaf, tally] : llvm::zip_equal(tree.leaves, tallies))
      leaf = std::lround(learningRate * tally.mean() / Tree::leafUnit);
    for (Point &point : points)
      point.error -=
          tree.leaves[point.node - Tree::splitCount] * Tree::leafUnit;
    return tree;
  }

private:
  /// Halfway between values, so that an unseen one goes with the nearer.
  void chooseThresholds(size_t feature) {
    std::vector<float> values;
    values.reserve(points.size());
    for (const Point &point : points)
      values.push_back(point.features[feature]);
    llvm::sort(values);
    values.erase(llvm::unique(values), values.end());
    std::vector<float> &chosen = thresholds[feature];
    size_t step = llvm::divideCeil(values.size(), binCount);
    for (size_t i = step; i < values.size(); i += step)
      chosen.push_back(rounded((values[i - 1] + values[i]) / 2));
    for (Point &point : points)
      point.bins[feature] =
          llvm::lower_bound(chosen, point.features[feature]) - chosen.begin();
  }

  /// A node that cannot be split keeps its points together: none is at or
  /// below zero in the last feature, which is a time.
  Tree::Split bestSplit(size_t node) const {
    std::array<std::array<Tally, binCount>, featureCount> histograms;
    Tally all;
    for (const Point &point : points)
      if (point.node == node) {
        all.add(point);
        for (auto [histogram, bin] : llvm::zip(histograms, point.bins))
          histogram[bin].add(point);
      }
    Tree::Split best{0, featureCount - 1};
    double mostExplained = all.explained();
    for (auto [feature, histogram] : llvm::enumerate(histograms)) {
      Tally below;
      for (auto [threshold, bin] : llvm::zip(thresholds[feature], histogram)) {
        below += bin;
        Tally above = all - below;
        double explained = below.explained() + above.explained();
        if (std::min(below.count, above.count) >= minOpsInLeaf &&
            explained > mostExplained) {
          mostExplained = explained;
          best = {threshold, uint8_t(feature)};
        }
      }
    }
    return best;
  }

  std::vector<Point> points;
  std::array<std::vector<float>, featureCount> thresholds;
};

} // namespace

void fitCorrection(FittedFormula &formula, ArrayRef<DistinctOp> ops,
                   bool isHost) {
  fitOpFactors(formula, ops, isHost);
  if (isHost)
    fitVariants(formula, ops);

  std::array<size_t, kernelCount> counts = {};
  for (const DistinctOp &op : ops)
    ++counts[size_t(kernelOf(op.work))];
  Correction correction;
  std::vector<Point> points;
  for (const DistinctOp &op : ops) {
    Kernel kernel = kernelOf(op.work);
    if (counts[size_t(kernel)] < minOpsOfKernel)
      continue;
    correction.kernels.set(size_t(kernel));
    Terms terms = termsOf(op.work, kernel);
    double estimate = formula.estimate(op.work, kernel, terms);
    points.push_back({.features = featuresOf(op.work, kernel, terms, estimate),
                      .error = std::log(op.time / estimate),
                      .weight = op.weight});
  }
  if (points.size() < minOpsForTrees)
    return;

  Booster booster(std::move(points));
  while (correction.trees.size() < treeCount)
    correction.trees.push_back(booster.growTree());
  formula.correction = std::move(correction);
}

} // namespace tac
