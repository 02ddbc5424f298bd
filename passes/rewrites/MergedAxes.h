// The tensors of one op, at one rank, with their axes merged alike.
#pragma once

#include "tac/dialect/Shapes.h"

namespace tac {

class MergedAxes {
public:
  enum Rule {
    /// Along an axis, each tensor has the full size or 1.
    Broadcast,
    /// The tensors are windows onto one another.
    Window
  };

  /// Shorter shapes are filled with leading ones.
  MergedAxes(ArrayRef<Shape> given, Rule rule);

  /// Merges as few axes as bring the rank to `deviceRank`, and none of the last
  /// `kept`. False if the rank stays higher.
  bool lower(size_t kept = 0);

  /// The axes along which the first two tensors differ.
  Shape differing() const;

  SmallVector<Shape, 3> shapes;
  /// Lists of offsets, one for each axis, that are merged along with the axes.
  SmallVector<Shape, 2> offsets;

private:
  size_t rank() const { return shapes.front().size(); }
  bool isUnit(size_t axis) const;
  bool mayMerge(size_t outer) const;
  void merge(size_t outer);

  Rule rule;
};

} // namespace tac
