// Small decision trees that correct a weighted sum of terms, for the steps in
// time that caches and work-group sizes cause.
#pragma once

#include "tac/cost_models/Terms.h"
#include "tac/support/Json.h"

#include <bitset>

namespace tac {

constexpr size_t featureCount = 20;
using Features = std::array<float, featureCount>;

/// `estimate` is the time that is being corrected. Configs name features by
/// position, so new ones go at the end.
Features featuresOf(const OpWork &work, Kernel kernel, const Terms &terms,
                    double estimate);

/// A complete binary tree, whose node i has the children 2i + 1 and 2i + 2.
struct Tree {
  static constexpr size_t depth = 4;
  static constexpr size_t leafCount = 1 << depth;
  static constexpr size_t splitCount = leafCount - 1;
  /// Leaves are whole numbers of this, to keep configs short.
  static constexpr double leafUnit = 0.001;

  struct Split {
    float threshold = 0;
    uint8_t feature = 0;
  };
  std::array<Split, splitCount> splits = {};
  /// What each adds to the time's logarithm.
  std::array<int16_t, leafCount> leaves = {};

  size_t childOf(size_t node, const Features &features) const {
    const Split &split = splits[node];
    return 2 * node + 1 + (features[split.feature] > split.threshold);
  }
};

struct Correction {
  /// The kernels that were measured; the trees know nothing of the others.
  std::bitset<kernelCount> kernels;
  std::vector<Tree> trees;

  /// Between 1/e and e, however far the op is from those measured.
  double factor(const Features &features) const;

  /// `json` may be absent.
  static Correction read(JsonValue json);
  Json toJson() const;
};

} // namespace tac
