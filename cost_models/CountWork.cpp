#include "tac/cost_models/CountWork.h"

#include "tac/cost_models/OpTraits.h"

namespace tac {
namespace {

using tfl::ElementType;

template <typename... Rest>
uint64_t product(uint64_t first, Rest... rest) {
  ((first = llvm::SaturatingMultiply<uint64_t>(first, rest)), ...);
  return first;
}

/// At least 1, so that empty and malformed tensors are safe to divide by.
uint64_t ratio(uint64_t whole, uint64_t part) {
  return std::max<uint64_t>(1, whole / std::max<uint64_t>(1, part));
}

NumericType numericTypeOf(ElementType type) {
  if (tfl::isFloat(type))
    return NumericType::Float;
  if (type == ElementType::Int8 || type == ElementType::UInt8)
    return NumericType::Int8;
  return type == ElementType::Int16 ? NumericType::Int16 : NumericType::Other;
}

/// A tensor that may be missing, in which case it is empty.
class Tensor {
public:
  Tensor(ArrayRef<TensorFacts> list, size_t position)
      : facts(position < list.size() && !list[position].omitted
                  ? &list[position]
                  : nullptr),
        elements(facts ? tfl::elementCount(facts->shape) : 0) {}

  /// The dimension that has `after` others after it, and at least 1.
  uint64_t side(size_t after) const {
    if (!facts || after >= facts->shape.size())
      return 1;
    return std::max<int64_t>(1, facts->shape.rbegin()[after]);
  }
  size_t rank() const { return facts ? facts->shape.size() : 0; }
  uint64_t channels() const { return side(0); }
  uint64_t positions() const { return elements / channels(); }
  Volume volume() const {
    return {elements, facts ? tfl::byteSize(facts->type, elements) : 0};
  }
  NumericType type() const {
    return facts ? numericTypeOf(facts->type) : NumericType::Other;
  }

  const TensorFacts *facts;
  uint64_t elements;
};

class Counter {
public:
  explicit Counter(const OpFacts &facts)
      : facts(facts), traits(traitsOf(facts.kind)), data(findData()),
        result(facts.results, 0) {}

  OpWork run() {
    work.opClass = traits.opClass;
    work.picks = traits.picks;
    work.type = findType();
    addVolumes();
    Geometry &geometry = work.geometry;
    geometry.width = result.side(1);
    geometry.height = ratio(result.positions(), geometry.width);
    geometry.outputChannels = result.channels();
    geometry.inputChannels = data.channels();
    geometry.stride = std::max<uint64_t>(1, facts.stride);
    work.arithmetic = product(countArithmetic(), traits.factor);
    work.stretches = countStretches();
    return work;
  }

private:
  Tensor operand(size_t position) const { return {facts.operands, position}; }

  /// The operand that the op works on, as opposed to weights and indices.
  Tensor findData() const {
    if (traits.count == Count::TransposedFilter)
      return operand(2);
    Tensor largest = operand(0);
    if (!traits.hasMatrix())
      for (size_t i = 1; i < facts.operands.size(); ++i)
        if (Tensor other = operand(i); other.elements > largest.elements)
          largest = other;
    return largest;
  }

  NumericType findType() const {
    if (!traits.hasMatrix())
      return result.type() == NumericType::Other ? data.type() : result.type();
    Tensor matrix = operand(traits.matrixOperand());
    if (data.type() == NumericType::Float && matrix.facts &&
        matrix.type() != NumericType::Float)
      return NumericType::Hybrid;
    return data.type();
  }

  void addVolumes() {
    work.inputCount = 0;
    for (auto [position, tensor] : llvm::enumerate(facts.operands)) {
      bool isWeight = tensor.constant || traits.isWeight(position);
      (isWeight ? work.weights : work.input) += operand(position).volume();
      work.inputCount += !isWeight && !tensor.omitted;
    }
    for (size_t position = 0; position < facts.results.size(); ++position)
      work.output += Tensor(facts.results, position).volume();
  }

  uint64_t countArithmetic() {
    switch (traits.count) {
    case Count::None:
      return 0;
    case Count::Filter:
      return countFilter();
    case Count::TransposedFilter:
      return countTransposedFilter();
    case Count::Product:
      return countProduct();
    case Count::Steps:
      return countSteps();
    case Count::Windows:
      setWindowPerChannel(facts.span);
      return product(result.elements, work.geometry.window);
    case Count::Reduced:
      setWindowPerChannel(ratio(data.elements, result.elements));
      return data.elements;
    case Count::Outputs:
      return result.elements;
    case Count::Addends:
      return product(result.elements, facts.operands.size() - 1);
    case Count::Sorted:
      return product(data.elements, 1 + llvm::Log2_64(data.channels()));
    case Count::Fourier:
      return countFourier();
    case Count::Touched:
      return llvm::SaturatingAdd(work.input.elements, work.output.elements);
    }
    llvm_unreachable("every rule is handled");
  }

  void setWindowPerChannel(uint64_t window) {
    work.geometry.window = std::max<uint64_t>(1, window);
    work.geometry.groups = work.geometry.inputChannels;
  }

  uint64_t withBias(uint64_t multiplyAdds, size_t bias) const {
    return llvm::SaturatingAdd(product(multiplyAdds, 2),
                               operand(bias).facts ? result.elements : 0);
  }

  uint64_t countFilter() {
    Geometry &geometry = work.geometry;
    Tensor filter = operand(1);
    uint64_t perOutput = ratio(filter.elements, result.channels());
    if (work.opClass == OpClass::MatMul) {
      geometry.inputChannels = perOutput;
    } else if (work.opClass == OpClass::Depthwise) {
      setWindowPerChannel(perOutput);
    } else {
      geometry.window = ratio(perOutput, filter.channels());
      geometry.groups = ratio(data.channels(), filter.channels());
    }
    return withBias(product(result.positions(), filter.elements), 2);
  }

  uint64_t countTransposedFilter() {
    uint64_t multiplyAdds = product(data.positions(), operand(1).elements);
    work.geometry.stride = 1;
    work.geometry.window =
        ratio(multiplyAdds, product(result.elements, data.channels()));
    return withBias(multiplyAdds, 3);
  }

  uint64_t countProduct() {
    // Of the left matrix's two sides, one is the result's, transposed or not.
    uint64_t depth =
        facts.span ? facts.span
                   : ratio(product(data.side(0), data.side(1)), result.side(1));
    work.geometry.inputChannels = depth;
    return product(result.elements, depth, 2);
  }

  uint64_t countSteps() {
    uint64_t weights = 0;
    for (size_t position = 0; position < facts.operands.size(); ++position)
      if (traits.isWeight(position))
        weights = llvm::SaturatingAdd(weights, operand(position).elements);
    // Steps run one after another, as a window's positions do.
    work.geometry.window = std::max<uint64_t>(1, data.positions());
    return product(data.positions(), weights, 2);
  }

  uint64_t countFourier() const {
    // The result holds one half of a symmetric spectrum.
    uint64_t points = product(result.side(0), result.side(1), 2);
    return product(result.elements, 5, llvm::Log2_64(points));
  }

  /// The elements that lie side by side in both of two tensors.
  uint64_t stretchBetween(Tensor part, Tensor whole) const {
    uint64_t length = 1;
    size_t after = 0;
    for (; after < whole.rank() && part.side(after) == whole.side(after);
         ++after)
      length = product(length, whole.side(after));
    // A loop may as well read one value again and again.
    if (work.isElementwise() && length == 1)
      for (; after < whole.rank() && part.side(after) == 1; ++after)
        length = product(length, whole.side(after));
    bool takesRange = work.opClass == OpClass::Copy &&
                      facts.kind != tfl::OpKind::Gather &&
                      facts.kind != tfl::OpKind::EmbeddingLookup;
    return takesRange
               ? product(length, std::min(part.side(after), whole.side(after)))
               : length;
  }

  uint64_t countStretches() const {
    uint64_t count = 0;
    auto add = [&](Tensor part, Tensor whole) {
      count = llvm::SaturatingAdd(count,
                                  ratio(std::min(part.elements, whole.elements),
                                        stretchBetween(part, whole)));
    };
    if (work.isElementwise()) {
      for (size_t i = 0; i < facts.operands.size(); ++i)
        count = std::max(
            count, ratio(result.elements, stretchBetween(operand(i), result)));
    } else if (facts.kind == tfl::OpKind::Concatenation ||
               facts.kind == tfl::OpKind::Pack) {
      for (size_t i = 0; i < facts.operands.size(); ++i)
        add(operand(i), result);
    } else if (work.opClass == OpClass::Copy ||
               work.opClass == OpClass::Shuffle) {
      for (size_t i = 0; i < facts.results.size(); ++i)
        add({facts.results, i}, data);
    }
    return count;
  }

  const OpFacts &facts;
  const OpTraits &traits;
  Tensor data;
  Tensor result;
  OpWork work;
};

} // namespace

OpWork countWork(const OpFacts &facts) { return Counter(facts).run(); }

} // namespace tac
