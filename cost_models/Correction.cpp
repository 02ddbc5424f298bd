#include "tac/cost_models/Correction.h"

#include <charconv>
#include <cmath>

namespace tac {
namespace {

/// The largest power of two, up to `limit`, that divides `count`.
double alignmentOf(uint64_t count, uint64_t limit) {
  return llvm::MinAlign(count, limit);
}

Tree readTree(JsonValue json) {
  Tree tree;
  std::vector<JsonValue> numbers = json.items();
  if (numbers.size() != 2 * Tree::splitCount + Tree::leafCount) {
    json.fail("expected 15 pairs of feature and threshold, then 16 leaves");
    return tree;
  }
  auto next = numbers.begin();
  auto integerIn = [&](int64_t low, int64_t high) {
    int64_t value = next->integer();
    if (value < low || value > high)
      next->fail("expected a number from " + Twine(low) + " to " + Twine(high));
    ++next;
    return std::clamp(value, low, high);
  };
  for (Tree::Split &split : tree.splits) {
    split.feature = integerIn(0, featureCount - 1);
    split.threshold = next++->price();
  }
  for (int16_t &leaf : tree.leaves)
    leaf = integerIn(-1000, 1000);
  return tree;
}

Json treeToJson(const Tree &tree) {
  Json numbers = Json::array();
  for (const Tree::Split &split : tree.splits) {
    numbers.push_back(split.feature);
    numbers.push_back(rounded(split.threshold));
  }
  for (int16_t leaf : tree.leaves)
    numbers.push_back(leaf);
  return numbers;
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
    json["trees"].push_back(treeToJson(tree));
  return json;
}

double rounded(double value) {
  char text[32];
  char *end = std::to_chars(std::begin(text), std::end(text), value,
                            std::chars_format::scientific, 2)
                  .ptr;
  std::from_chars(text, end, value);
  return value;
}

} // namespace tac
