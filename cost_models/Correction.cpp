#include "tac/cost_models/Correction.h"

#include "tac/cost_models/PackedNumbers.h"

#include <cmath>

namespace tac {
namespace {

/// The largest power of two, up to `limit`, that divides `count`.
double alignmentOf(uint64_t count, uint64_t limit) {
  return llvm::MinAlign(count, limit);
}

/// Each split's feature and threshold, then the leaves.
using TreeNumbers = std::array<double, 2 * Tree::splitCount + Tree::leafCount>;

Tree readTree(JsonValue json) {
  TreeNumbers numbers;
  unpackNumbers(json, numbers);
  const double *next = numbers.data();
  auto nextWithin = [&](int low, int high) {
    if (*next < low || *next > high)
      json.fail("a feature or a leaf is out of range");
    return std::clamp<double>(*next++, low, high);
  };
  Tree tree;
  for (Tree::Split &split : tree.splits) {
    split.feature = nextWithin(0, featureCount - 1);
    split.threshold = *next++;
  }
  for (int16_t &leaf : tree.leaves)
    leaf = nextWithin(-999, 999);
  return tree;
}

std::string packTree(const Tree &tree) {
  TreeNumbers numbers;
  double *next = numbers.data();
  for (const Tree::Split &split : tree.splits) {
    *next++ = split.feature;
    *next++ = split.threshold;
  }
  llvm::copy(tree.leaves, next);
  return packNumbers(numbers);
}

} // namespace

Features featuresOf(const OpWork &work, Kernel kernel, const Terms &terms,
                    double estimate) {
  const Geometry &geometry = work.geometry;
  double inputs = geometry.inputChannels;
  double outputs = geometry.outputChannels;
  uint64_t groupInputs = geometry.inputChannels / geometry.groups;
  std::array<double, featureCount> values = {
      double(kernel),
      double(work.type),
      terms[Rows],
      inputs,
      outputs,
      double(geometry.window),
      double(geometry.stride),
      double(groupInputs),
      terms[InputElements],
      terms[OutputElements],
      terms[WeightElements],
      terms[Arithmetic],
      terms[LoopLength],
      std::ceil(outputs / 32) * 32 / outputs,
      alignmentOf(llvm::divideCeil(geometry.outputChannels, 4), 16),
      alignmentOf(llvm::divideCeil(geometry.inputChannels, 4), 16),
      alignmentOf(groupInputs, 1024),
      terms[InputElements] / std::max(1.0, terms[OutputElements]),
      terms[Rows] / outputs,
      estimate};
  Features features;
  for (auto [feature, value] : llvm::zip_equal(features, values))
    feature = std::min(value, 1e17);
  return features;
}

double Correction::factor(const Features &features) const {
  int64_t sum = 0;
  for (const Tree &tree : trees) {
    size_t node = 0;
    for (size_t level = 0; level < Tree::depth; ++level)
      node = tree.childOf(node, features);
    sum += tree.leaves[node - Tree::splitCount];
  }
  return std::exp(std::clamp(sum * Tree::leafUnit, -1.0, 1.0));
}

Correction Correction::read(JsonValue json) {
  Correction correction;
  json.allowOnly({"kernels", "trees"});
  for (JsonValue name : json["kernels"].items())
    correction.kernels.set(name.choice(kernelNames()));
  for (JsonValue tree : json["trees"].items())
    correction.trees.push_back(readTree(tree));
  return correction;
}

Json Correction::toJson() const {
  Json json = {{"kernels", Json::array()}, {"trees", Json::array()}};
  for (auto [kernel, name] : llvm::enumerate(kernelNames()))
    if (kernels[kernel])
      json["kernels"].push_back(name.str());
  for (const Tree &tree : trees)
    json["trees"].push_back(packTree(tree));
  return json;
}

} // namespace tac
