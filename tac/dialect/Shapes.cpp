#include "tac/dialect/Shapes.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Evaluate.h"
#include "tac/dialect/ShapeRules.h"
#include "tac/dialect/Types.h"

namespace tac {
namespace {

using mlir::ShapedType;
using tfl::ElementType;
using tfl::OpKind;

/// The most elements that a description of a shape, or of padding, has.
constexpr uint64_t maxValues = 64;
/// A chain of ops can raise the rank without end.
constexpr size_t maxRank = 64;

ArrayRef<int64_t> storedShape(Value value) {
  Attribute stored;
  if (auto result = dyn_cast<mlir::OpResult>(value)) {
    auto list = dyn_cast_or_null<mlir::ArrayAttr>(
        result.getOwner()->getDiscardableAttr(storedShapeAttr));
    if (list && result.getResultNumber() < list.size())
      stored = list[result.getResultNumber()];
  } else if (auto function = dyn_cast_or_null<FuncOp>(
                 value.getParentBlock()->getParentOp());
             function && value.getParentBlock()->isEntryBlock()) {
    stored = function.getArgAttr(
        cast<mlir::BlockArgument>(value).getArgNumber(), storedShapeAttr);
  }
  auto shape = dyn_cast_or_null<mlir::DenseI64ArrayAttr>(stored);
  return shape ? shape.asArrayRef() : ArrayRef<int64_t>();
}

/// The stored size of a dynamic dimension, unless it is a placeholder.
int64_t storedSize(Value value, size_t axis, int64_t otherwise) {
  ArrayRef<int64_t> stored = storedShape(value);
  return axis < stored.size() && stored[axis] > 1 ? stored[axis] : otherwise;
}

/// What the type alone says; `unknown` is the trust in what it leaves open.
Dimensions declared(Value value, Trust unknown) {
  Dimensions result;
  if (auto type = dyn_cast<RankedTensorType>(value.getType()))
    for (auto [axis, size] : llvm::enumerate(type.getShape()))
      result.sizes.push_back(ShapedType::isDynamic(size)
                                 ? Number(storedSize(value, axis, 1), unknown)
                                 : Number(size));
  else if (isa<mlir::TensorType>(value.getType()) &&
           tfl::elementTypeOf(value.getType()) != ElementType::Resource)
    result.rank = unknown;
  return result;
}

void distrust(Dimensions &shape, Trust trust) {
  for (Number &size : shape.sizes)
    size = size.atMost(trust);
}

/// For a result that no rule gives: its type, with the gaps filled from the
/// operand that it most likely resembles.
Dimensions estimate(mlir::OpResult result, const Shapes &shapes) {
  Dimensions shape = declared(result, Trust::Guessed);
  Operation *op = result.getOwner();
  if (op->getNumOperands() == 0)
    return shape;
  if (shape.worst() == Trust::Proved) {
    // Without a dynamic dimension, a type may just predate them.
    if (llvm::any_of(op->getOperands(), [&](Value operand) {
          return shapes.dimensions(operand).worst() != Trust::Proved;
        }))
      distrust(shape, Trust::Declared);
    return shape;
  }
  bool pairsUp = op->getNumOperands() == op->getNumResults();
  Numbers like =
      shapes.dimensions(op->getOperand(pairsUp ? result.getResultNumber() : 0))
          .sizes;
  if (shape.rank != Trust::Proved)
    shape.sizes.resize(like.size(), {1, Trust::Guessed});
  if (like.size() == shape.sizes.size())
    for (auto [size, other] : llvm::zip(shape.sizes, like))
      if (!size.isProved() && size.value == 1)
        size.value = std::max<int64_t>(other.value, 1);
  return shape;
}

/// Brings sizes that are only assumed into range. False if a sure one is not.
bool normalize(Dimensions &shape, Value value) {
  for (auto [axis, size] : llvm::enumerate(shape.sizes)) {
    if (size.trust == Trust::Guessed)
      size.value = storedSize(value, axis, size.value);
    if (size.trust > Trust::Declared)
      size.value = std::clamp<int64_t>(size.value, 1, INT32_MAX);
    else if (size.value < 0 || size.value > INT32_MAX)
      return false;
  }
  return shape.sizes.size() <= maxRank;
}

/// Adds what the type knows to what a rule found. False if they disagree.
bool reconcile(Dimensions &shape, mlir::OpResult result) {
  auto type = dyn_cast<RankedTensorType>(result.getType());
  if (!type)
    return true;
  if (shape.sizes.size() != type.getShape().size())
    return false;
  for (auto [size, stated] : llvm::zip(shape.sizes, type.getShape())) {
    if (ShapedType::isDynamic(stated))
      continue;
    if (size.trust <= Trust::Declared && size.value != stated)
      return false;
    size.value = stated;
    if (size.trust != Trust::Guessed)
      continue;
    if (!type.hasStaticShape())
      size.trust = Trust::Proved;
    else if (!llvm::is_contained(
                 {OpKind::Where, OpKind::Unique, OpKind::Reshape},
                 tfl::kindOf(result.getOwner())))
      size.trust = Trust::Declared;
  }
  return true;
}

/// `operandRank` is the least trust in the rank of an operand.
Dimensions settle(mlir::OpResult result, RuleOutcome &outcome,
                  Trust operandRank, const Shapes &shapes) {
  Dimensions *found = outcome.results.empty()
                          ? nullptr
                          : &outcome.results[result.getResultNumber()];
  Trust rank = std::max(operandRank, found ? found->rank : Trust::Proved);
  bool isRanked = isa<RankedTensorType>(result.getType());
  if (!outcome.hasRule || (rank > Trust::Declared && isRanked))
    return estimate(result, shapes);
  if (found && normalize(*found, result)) {
    bool agrees = reconcile(*found, result);
    found->rank = agrees ? rank : Trust::Declared;
    distrust(*found, found->rank);
    // LiteRT overrides a file's stale shapes; in MLIR the type is the truth.
    if (agrees || tfl::originOf(result.getOwner()).inFile())
      return std::move(*found);
  }
  Dimensions shape = estimate(result, shapes);
  shape.rank = std::max(shape.rank, Trust::Declared);
  return shape;
}

bool isSmall(const Dimensions &shape) {
  return static_cast<uint64_t>(product(shape.sizes).value) <= maxValues;
}

bool isIndexType(Type type) {
  ElementType element = tfl::elementTypeOf(type);
  return element == ElementType::Int32 || element == ElementType::Int64;
}

/// Most ops of most models: elementwise on floats or quantised numbers, with a
/// static result that has an operand's shape, which the others broadcast to.
bool keepsStaticShape(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  if (!type || !isElementwise(tfl::kindOf(op)) || !type.hasStaticShape() ||
      isIndexType(type))
    return false;
  ArrayRef<int64_t> shape = type.getShape();
  bool matched = false;
  for (Type operandType : op->getOperandTypes()) {
    auto operand = dyn_cast<RankedTensorType>(operandType);
    if (!operand || operand.getShape().size() > shape.size() ||
        !llvm::equal(operand.getShape(),
                     shape.take_back(operand.getShape().size()),
                     [](int64_t size, int64_t full) {
                       return size == full || size == 1;
                     }))
      return false;
    matched |= operand.getShape() == shape;
  }
  return matched;
}

} // namespace

Shapes::Shapes(FuncOp function) {
  // Growing the table step by step would copy its large entries.
  if (llvm::any_of(function.getArguments(), [&](Value input) {
        return certainty(input) != Certainty::Fixed;
      }))
    inferred.reserve(llvm::range_size(function.getOps()));
  for (Operation &op : function.getOps())
    update(&op);
}

const Shapes::Inferred *Shapes::find(Value value) const {
  auto found = inferred.find(value);
  if (found == inferred.end() || found->second.type != value.getType())
    return nullptr;
  Operation *op = value.getDefiningOp();
  return op && !tfl::isConstantOp(op) ? &found->second : nullptr;
}

Dimensions Shapes::dimensions(Value value) const {
  const Inferred *known = find(value);
  return known ? known->dimensions : declared(value, Trust::FromInputs);
}

Shape Shapes::of(Value value) const {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (type && type.hasStaticShape() && !find(value))
    return Shape(type.getShape());
  return llvm::map_to_vector<5>(dimensions(value).sizes,
                                [](Number size) { return size.value; });
}

Certainty Shapes::certainty(Value value) const {
  Trust worst = dimensions(value).worst();
  return worst == Trust::Guessed      ? Certainty::Guessed
         : worst == Trust::FromInputs ? Certainty::FromInputs
                                      : Certainty::Fixed;
}

uint64_t Shapes::elements(Value value) const {
  return isa<mlir::TensorType>(value.getType()) ? tfl::elementCount(of(value))
                                                : 0;
}

uint64_t Shapes::bytes(Value value) const {
  return tfl::byteSize(tfl::elementTypeOf(value.getType()), elements(value));
}

std::optional<Shape> Shapes::invariant(Value value) const {
  Dimensions shape = dimensions(value);
  if (shape.rank != Trust::Proved || !isa<mlir::TensorType>(value.getType()))
    return std::nullopt;
  return llvm::map_to_vector<5>(shape.sizes, [](Number size) {
    return size.isProved() ? size.value : ShapedType::kDynamic;
  });
}

std::optional<Numbers> Shapes::values(Value value) const {
  const Inferred *known = find(value);
  if (known && !known->values.empty())
    return Numbers(known->values.begin(), known->values.end());
  uint64_t count = elements(value);
  if (count > maxValues)
    return std::nullopt;
  if (std::optional<Numbers> elements = constantElements(value))
    return elements;
  if (dimensions(value).worst() > Trust::Declared)
    return std::nullopt;
  return Numbers(count, {1, Trust::Guessed});
}

void Shapes::evaluateIfSmall(mlir::OpResult result, const Dimensions &shape) {
  // Floats matter only where sizes are being scaled.
  auto hasValues = [&](Value operand) {
    const Inferred *known = find(operand);
    return known && !known->values.empty();
  };
  if (shape.worst() > Trust::Declared || !isSmall(shape) ||
      (!isIndexType(result.getType()) &&
       (tfl::kindOf(result.getOwner()) == OpKind::Fill ||
        llvm::none_of(result.getOwner()->getOperands(), hasValues))))
    return;
  std::optional<Numbers> elements =
      evaluate(result, *this, [&](Value operand) { return values(operand); });
  if (!elements || llvm::all_of(*elements, [](Number element) {
        return element.trust == Trust::Guessed;
      }))
    return;
  for (Number &element : *elements)
    if (!element.isProved() && !element.symbol)
      element.symbol = ++symbols;
  inferred[result] = {
      result.getType(), shape, {elements->begin(), elements->end()}};
}

void Shapes::update(Operation *op) {
  if (op->getNumResults() == 0 ||
      (op->getNumOperands() == 0 && tfl::isConstantOp(op)))
    return;
  auto isListed = [&](Value value) { return inferred.contains(value); };
  if (keepsStaticShape(op) && llvm::none_of(op->getOperands(), isListed)) {
    inferred.erase(op->getResult(0));
    return;
  }
  RuleOutcome outcome = applyShapeRule(op, *this);
  Trust operandRank = Trust::Proved;
  for (Value operand : op->getOperands())
    if (!isa<RankedTensorType>(operand.getType()) || isListed(operand))
      operandRank = std::max(operandRank, dimensions(operand).rank);
  for (mlir::OpResult result : op->getResults()) {
    Dimensions shape = settle(result, outcome, operandRank, *this);
    auto type = dyn_cast<RankedTensorType>(result.getType());
    if (!isa<mlir::TensorType>(result.getType()) ||
        (type && type.hasStaticShape() && shape.worst() == Trust::Proved))
      inferred.erase(result);
    else
      inferred[result] = {result.getType(), shape, {}};
    evaluateIfSmall(result, shape);
  }
}

} // namespace tac
