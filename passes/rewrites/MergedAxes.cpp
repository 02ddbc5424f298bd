#include "tac/passes/rewrites/MergedAxes.h"

#include "tac/passes/rewrites/LayoutChain.h"

namespace tac {

MergedAxes::MergedAxes(ArrayRef<Shape> given, Rule rule)
    : shapes(given), rule(rule) {
  size_t highest = 0;
  for (const Shape &shape : shapes)
    highest = std::max(highest, shape.size());
  for (Shape &shape : shapes)
    shape.insert(shape.begin(), highest - shape.size(), 1);
}

bool MergedAxes::lower(size_t kept) {
  // Axes of size 1 go first, but for the batch.
  for (size_t axis = 1; rank() > deviceRank && axis + kept < rank();)
    if (isUnit(axis))
      merge(axis - 1);
    else
      ++axis;
  for (size_t axis = rank() - kept; rank() > deviceRank && axis-- > 1;)
    if (mayMerge(axis - 1))
      merge(axis - 1);
  return rank() <= deviceRank;
}

Shape MergedAxes::differing() const {
  Shape axes;
  for (size_t axis = 0; axis < rank(); ++axis)
    if (shapes[0][axis] != shapes[1][axis])
      axes.push_back(axis);
  return axes;
}

bool MergedAxes::isUnit(size_t axis) const {
  return llvm::all_of(shapes, [&](const Shape &s) { return s[axis] == 1; });
}

bool MergedAxes::mayMerge(size_t outer) const {
  if (isUnit(outer) || isUnit(outer + 1))
    return true;
  return llvm::all_of(shapes, [&](const Shape &shape) {
    if (shape[outer] == dynamicSize || shape[outer + 1] == dynamicSize)
      return false;
    return rule == Window ? shape[outer + 1] == shapes.front()[outer + 1]
                          : (shape[outer] == 1) == (shape[outer + 1] == 1);
  });
}

void MergedAxes::merge(size_t outer) {
  int64_t inner = shapes.front()[outer + 1];
  for (Shape &list : offsets) {
    list[outer] = (Number(list[outer]) * inner + list[outer + 1]).value;
    list.erase(list.begin() + outer + 1);
  }
  for (Shape &shape : shapes) {
    shape[outer] = productOf(ArrayRef(shape).slice(outer, 2));
    shape.erase(shape.begin() + outer + 1);
  }
}

} // namespace tac
