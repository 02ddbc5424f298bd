#include "tac/passes/rewrites/LayoutChain.h"

#include "tac/dialect/ShapeRules.h"
#include "tac/dialect/Slicing.h"

#include <numeric>

namespace tac {
namespace {

using tfl::OpKind;

constexpr unsigned transposeWeight = 3;

/// Stands in for the dynamic size. It is a prime, so whatever divides evenly
/// with it does so with any size.
constexpr int64_t anySize = 1000003;

/// Elements that are evenly spaced in the source.
struct Run {
  int64_t size;
  int64_t stride;
};
/// The order in which the source's elements come out, outermost run first.
using Runs = SmallVector<Run, 6>;

/// A transpose in which no two axes stay together and none has size 1.
using View = LayoutRoute::Step;

/// `dims` with its dynamic size, if any, made up to `total` elements.
std::optional<Shape> resolve(ArrayRef<int64_t> dims, int64_t total) {
  Shape shape(dims);
  int64_t *open = llvm::find(shape, dynamicSize);
  if (open != shape.end()) {
    *open = 1;
    *open = total / std::max<int64_t>(productOf(shape), 1);
  }
  return productOf(shape) == total ? std::optional(shape) : std::nullopt;
}

/// The number of elements; 0 if that is beyond what `resolve` can work with.
int64_t totalOf(ArrayRef<int64_t> dims) {
  Shape shape(dims);
  llvm::erase(shape, dynamicSize);
  int64_t total = productOf(shape);
  if (total >= int64_t{1} << 40 || total % anySize == 0 ||
      shape.size() + 1 < dims.size())
    return 0;
  return shape.size() < dims.size() ? total * anySize : total;
}

Shape withDynamic(Shape shape) {
  for (int64_t &size : shape)
    if (size % anySize == 0)
      size = dynamicSize;
  return shape;
}

std::optional<Runs> transposeRuns(Runs runs, ArrayRef<int64_t> shape,
                                  ArrayRef<int64_t> permutation) {
  SmallVector<Runs, 6> axes(shape.size());
  Run *next = runs.begin();
  for (auto [axis, size] : llvm::zip(axes, shape))
    for (int64_t left = size; left > 1;) {
      int64_t taken = std::min(left, next->size);
      if (left % taken != 0 || next->size % taken != 0)
        return std::nullopt;
      next->size /= taken;
      axis.push_back({taken, next->stride * next->size});
      left /= taken;
      next += next->size == 1;
    }
  Runs result;
  for (int64_t axis : permutation)
    for (Run run : axes[axis])
      if (!result.empty() && result.back().stride == run.stride * run.size)
        result.back() = {result.back().size * run.size, run.stride};
      else
        result.push_back(run);
  return result;
}

View viewOf(const Runs &runs) {
  View view{Shape(runs.size()), {}};
  for (Run run : runs) {
    size_t axis = llvm::count_if(
        runs, [&](Run other) { return other.stride > run.stride; });
    view.shape[axis] = run.size;
    view.permutation.push_back(axis);
  }
  return view;
}

/// The view as a permutation of the axes of `from`, if none of those straddles
/// two of its own. Axes of size 1 go where `to` has them.
std::optional<Shape> spread(const View &view, ArrayRef<int64_t> from,
                            ArrayRef<int64_t> to) {
  if (from.size() > deviceRank)
    return std::nullopt;
  SmallVector<Shape, 4> parts(view.shape.size());
  Shape left = view.shape, units, permutation;
  size_t part = 0;
  for (auto [axis, size] : llvm::enumerate(from)) {
    if (size == 1) {
      units.push_back(axis);
      continue;
    }
    if (left[part] % size != 0)
      return std::nullopt;
    parts[part].push_back(axis);
    left[part] /= size;
    part += left[part] == 1;
  }
  for (int64_t axis : view.permutation)
    llvm::append_range(permutation, parts[axis]);
  size_t position = 0;
  for (int64_t unit : units) {
    while (position < permutation.size() &&
           (position >= to.size() || to[position] != 1))
      ++position;
    permutation.insert(permutation.begin() + position++, unit);
  }
  return permutation;
}

/// Moves one axis into place at a time, until the rest takes a single step.
SmallVector<LayoutRoute::Step, 1> stepsOf(View view) {
  SmallVector<LayoutRoute::Step, 1> steps;
  while (view.shape.size() > deviceRank) {
    size_t place = view.permutation.front() == 0;
    size_t axis = view.permutation[place];
    ArrayRef<int64_t> sizes = view.shape;
    steps.push_back({{productOf(sizes.take_front(place)),
                      productOf(sizes.slice(place, axis - place)), sizes[axis],
                      productOf(sizes.drop_front(axis + 1))},
                     {0, 2, 1, 3}});
    Shape moved(sizes.size());
    std::iota(moved.begin(), moved.end(), 0);
    std::rotate(moved.begin() + place, moved.begin() + axis,
                moved.begin() + axis + 1);
    view =
        viewOf(*transposeRuns({{productOf(sizes), 1}}, permuted(sizes, moved),
                              permuted(inverseOf(moved), view.permutation)));
  }
  steps.push_back(std::move(view));
  return steps;
}

/// Prefers a transpose of the shape at either end, which saves a reshape.
LayoutRoute routeOf(const View &view, const Shape &from, const Shape &to) {
  if (view.shape.size() <= 1)
    return {from, to, {}};
  LayoutRoute best{from, to, stepsOf(view)};
  auto consider = [&](LayoutRoute::Step step) {
    LayoutRoute route{from, to, {std::move(step)}};
    if (route.weight() <= best.weight())
      best = std::move(route);
  };
  View back{permuted(view.shape, view.permutation),
            inverseOf(view.permutation)};
  if (std::optional<Shape> permutation = spread(back, to, from))
    consider({permuted(to, *permutation), inverseOf(*permutation)});
  if (std::optional<Shape> permutation = spread(view, from, to))
    consider({from, *permutation});
  return best;
}

bool takesEverything(Operation *op, const Shapes &shapes) {
  SmallVector<Slicing, 1> slicings = slicingsOf(op, shapes);
  return slicings.size() == 1 &&
         llvm::all_of(slicings.front().axes,
                      [](const Slicing::Axis &axis) { return axis.isWhole; });
}

} // namespace

Shape permuted(ArrayRef<int64_t> items, ArrayRef<int64_t> permutation) {
  return llvm::map_to_vector<5>(permutation,
                                [&](int64_t from) { return items[from]; });
}

Shape inverseOf(ArrayRef<int64_t> permutation) {
  Shape inverse(permutation.size());
  for (auto [to, from] : llvm::enumerate(permutation))
    inverse[from] = to;
  return inverse;
}

bool isLayoutOp(Operation *op, const GraphScope &scope) {
  OpKind kind = tfl::kindOf(op);
  bool slices = kind == OpKind::Slice || kind == OpKind::StridedSlice;
  return (isReshaping(kind) || kind == OpKind::Transpose || slices) &&
         haveSameElements(op->getOperand(0), op->getResult(0)) &&
         isMovable(op->getResult(0)) &&
         (!slices || takesEverything(op, scope.shapes)) &&
         (kind != OpKind::Transpose || permutationOf(op, scope.shapes)) &&
         scope.mayReshape(op);
}

unsigned weightOf(Operation *op) {
  OpKind kind = tfl::kindOf(op);
  return isReshaping(kind)           ? 1
         : kind == OpKind::Transpose ? transposeWeight
                                     : 2;
}

std::optional<LayoutRoute> LayoutRoute::find(ArrayRef<Operation *> chain,
                                             const Shapes &shapes) {
  ArrayRef<int64_t> source = dimsOf(chain.front()->getOperand(0));
  int64_t total = totalOf(source);
  if (total == 0)
    return std::nullopt;
  std::optional<Shape> from = resolve(source, total), shape = from;
  std::optional<Runs> runs = Runs{{total, 1}};
  for (Operation *op : chain) {
    if (tfl::kindOf(op) == OpKind::Transpose)
      runs = transposeRuns(*runs, *shape, *permutationOf(op, shapes));
    shape = resolve(dimsOf(op->getResult(0)), total);
    if (!runs || !shape)
      return std::nullopt;
  }
  return routeOf(viewOf(*runs), *from, *shape);
}

unsigned LayoutRoute::weight() const {
  unsigned total = 0;
  Shape shape = from;
  for (const Step &step : steps) {
    total += (shape != step.shape) + transposeWeight;
    shape = permuted(step.shape, step.permutation);
  }
  return total + (shape != to);
}

Value LayoutRoute::emit(Value source, Emitter &emit) const {
  for (const Step &step : steps)
    source = emit.transpose(emit.reshape(source, withDynamic(step.shape)),
                            step.permutation);
  return emit.reshape(source, withDynamic(to));
}

} // namespace tac
