#include "tac/hardwares/Property.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Types.h"
#include "tac/dialect/Versions.h"
#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Format.h"

namespace tac {

struct Property::TensorFeature {
  StringLiteral name;
  Domain domain;
  /// Null for those that `readTensor` handles itself.
  Fact (*read)(Value, const Shapes &);
};

struct Property::OpFeature {
  StringLiteral name;
  Domain domain;
  Fact (*read)(Operation *, const Shapes &);
};

namespace {

using tfl::ElementType;

Fact flag(bool value) { return StringRef(value ? "true" : "false"); }
Fact number(double value) { return value; }

StringRef quantizedName(ElementType element) {
  switch (element) {
  case ElementType::Int8:
    return "qint8";
  case ElementType::UInt8:
    return "quint8";
  case ElementType::Int16:
    return "qint16";
  default:
    return tfl::nameOf(element);
  }
}

Fact typeOf(Value value, const Shapes &) {
  ElementType element = tfl::elementTypeOf(value.getType());
  return tfl::isQuantized(value.getType()) ? quantizedName(element)
                                           : tfl::nameOf(element);
}

Fact rankOf(Value value, const Shapes &shapes) {
  auto ranked = dyn_cast<RankedTensorType>(value.getType());
  return number(ranked ? ranked.getRank() : shapes.of(value).size());
}

Shape shapeAt(Operation *op, unsigned operand, const Shapes &shapes) {
  Value value = tfl::operandOrNull(op, operand);
  return value ? shapes.of(value) : Shape();
}

Fact broadcastOf(Operation *op, const Shapes &shapes) {
  Shape a = shapeAt(op, 0, shapes), b = shapeAt(op, 1, shapes);
  if (a == b || !tfl::operandOrNull(op, 1))
    return StringRef("none");
  return StringRef(a.size() == b.size() ? "same_rank" : "different_ranks");
}

Fact groupsOf(Operation *op, const Shapes &shapes) {
  Shape input = shapeAt(op, 0, shapes), filter = shapeAt(op, 1, shapes);
  bool known = !input.empty() && !filter.empty() && filter.back() > 0;
  return number(known ? static_cast<double>(input.back()) / filter.back() : 1);
}

/// The first input's scale over the first result's; 1 unless both have one.
Fact scaleRatioOf(Operation *op, const Shapes &) {
  auto scale = [](ValueRange values) -> double {
    std::optional<tfl::Quantization> q =
        values.empty() ? std::nullopt
                       : tfl::quantizationOf(values.front().getType());
    return q && !q->scales.empty() ? q->scales.front() : 0;
  };
  double input = scale(op->getOperands()), output = scale(op->getResults());
  return number(input > 0 && output > 0 ? input / output : 1);
}

template <typename Features>
auto *findFeature(const Features &features, StringRef name,
                  SmallVectorImpl<StringRef> &names) {
  auto *found =
      llvm::find_if(features, [&](auto &f) { return f.name == name; });
  if (found != std::end(features))
    return found;
  for (const auto &feature : features)
    names.push_back(feature.name);
  return decltype(found)(nullptr);
}

} // namespace

std::string toString(const Fact &fact) {
  if (const double *value = std::get_if<double>(&fact))
    return llvm::formatv("{0}", llvm::format("%.12g", *value));
  return std::get<StringRef>(fact).str();
}

SmallVector<StringRef, 2> typeWords(StringRef name) {
  if (name.equals_insensitive("q8"))
    return {"qint8", "quint8"};
  if (name.equals_insensitive("float"))
    return {"float32", "float16"};
  for (int code = 0; code < tfl::elementTypeCount; ++code) {
    auto element = static_cast<ElementType>(code);
    if (name.equals_insensitive(quantizedName(element)))
      return {quantizedName(element)};
    if (name.equals_insensitive(tfl::nameOf(element)))
      return {tfl::nameOf(element), quantizedName(element)};
  }
  return {};
}

double reducedElements(Operation *op, const Shapes &shapes) {
  if (op->getNumOperands() == 0 || op->getNumResults() == 0)
    return 1;
  double elements = shapes.elements(op->getOperand(0));
  if (tfl::kindOf(op) != tfl::OpKind::Cumsum)
    return elements / std::max<uint64_t>(shapes.elements(op->getResult(0)), 1);
  Shape shape = shapes.of(op->getOperand(0));
  auto axis = tfl::constantInts(op->getOperand(1));
  int64_t rank = shape.size();
  bool known = axis && axis->size() == 1 && axis->front() >= -rank &&
               axis->front() < rank;
  return known ? shape[(axis->front() + rank) % rank] : elements;
}

bool Property::parseSubject(StringRef text) {
  std::optional<Subject> named =
      llvm::StringSwitch<std::optional<Subject>>(text)
          .Case("inputs", Subject::Inputs)
          .Case("outputs", Subject::Outputs)
          .Case("tensors", Subject::Tensors)
          .Case("data", Subject::Data)
          .Case("higher", Subject::Higher)
          .Case("lower", Subject::Lower)
          .Default(std::nullopt);
  if (!named && text.consume_front("input"))
    named = Subject::Input;
  else if (!named && text.consume_front("output"))
    named = Subject::Output;
  else
    text = "0";
  subject = named.value_or(Subject::Op);
  return named && !text.getAsInteger(10, position);
}

Expected<Property> Property::parse(StringRef text, const OpSet &ops) {
  using enum Domain;
  using S = const Shapes &;
  static constexpr TensorFeature tensorFeatures[] = {
      {"type", Type, typeOf},
      {"rank", Number, rankOf},
      {"elements", Number, [](Value v, S s) { return number(s.elements(v)); }},
      {"bytes", Number, [](Value v, S s) { return number(s.bytes(v)); }},
      {"constant", Flag, [](Value v, S) { return flag(tfl::isConstant(v)); }},
      {"variable", Flag, [](Value v, S) { return flag(tfl::isVariable(v)); }},
      {"per_channel", Flag,
       [](Value v, S) { return flag(tfl::isPerChannel(v.getType())); }},
      {"known_shape", Flag,
       [](Value v, S s) { return flag(s.certainty(v) != Certainty::Guessed); }},
      {"fixed_shape", Flag,
       [](Value v, S s) { return flag(s.certainty(v) == Certainty::Fixed); }},
      {"readers", Number, [](Value v, S) { return number(v.getNumUses()); }},
      {"reader", Word, nullptr},
      {"present", Flag, nullptr},
      {"dims", Number, nullptr},
      {"dim", Number, nullptr},
      {"values", Number, nullptr}};
  static constexpr OpFeature opFeatures[] = {
      {"version", Number,
       [](Operation *op, S) { return number(tfl::versionOf(op)); }},
      {"input_count", Number,
       [](Operation *op, S) { return number(op->getNumOperands()); }},
      {"output_count", Number,
       [](Operation *op, S) { return number(op->getNumResults()); }},
      {"computed_inputs", Number,
       [](Operation *op, S) {
         return number(
             llvm::count_if(op->getOperands(), std::not_fn(tfl::isConstant)));
       }},
      {"repeats_input", Flag,
       [](Operation *op, S) {
         return flag(op->getNumOperands() > 1 &&
                     op->getOperand(0) == op->getOperand(1));
       }},
      {"window", Number,
       [](Operation *op, S) {
         return number(
             static_cast<double>(tfl::intOption(op, "filter_height")) *
             tfl::intOption(op, "filter_width"));
       }},
      {"reduced_elements", Number,
       [](Operation *op, S s) { return number(reducedElements(op, s)); }},
      {"broadcast", Word, broadcastOf},
      {"groups", Number, groupsOf},
      {"scale_ratio", Number, scaleRatioOf}};

  Property property;
  property.spelling = text.trim().lower();
  auto [subjectName, name] = StringRef(property.spelling).split('.');
  SmallVector<StringRef> known;
  if (name.empty()) {
    property.opFeature = findFeature(opFeatures, subjectName, known);
    if (property.opFeature || ops.mayHaveOption(subjectName))
      return property;
    return makeError("not an option of these ops, nor one of {0}",
                     llvm::join(known, ", "));
  }
  if (!property.parseSubject(subjectName))
    return makeError("'{0}' is not one of inputN, outputN, inputs, outputs, "
                     "tensors, data, higher, lower",
                     subjectName);
  if (name.starts_with("dim") &&
      !name.drop_front(3).getAsInteger(10, property.dimension))
    name = "dim";
  property.tensorFeature = findFeature(tensorFeatures, name, known);
  if (!property.tensorFeature)
    return makeError("a tensor has no '{0}', only {1}", name,
                     llvm::join(known, ", "));
  return property;
}

Property::Domain Property::domain() const {
  return tensorFeature ? tensorFeature->domain
         : opFeature   ? opFeature->domain
                       : Domain::Any;
}

void Property::readTensor(Value value, Reading where, const Shapes &shapes,
                          SmallVectorImpl<Reading> &readings) const {
  auto add = [&](Fact fact) {
    readings.push_back({fact, where.holder, where.position});
  };
  bool present = value && !isa<mlir::NoneType>(value.getType());
  StringRef name = tensorFeature->name;
  if (tensorFeature->read) {
    if (present)
      add(tensorFeature->read(value, shapes));
  } else if (name == "present") {
    add(flag(present));
  } else if (!present) {
    return;
  } else if (name == "reader") {
    for (Operation *reader : value.getUsers())
      add(tfl::displayName(reader));
  } else if (name == "values") {
    for (int64_t element :
         tfl::constantInts(value).value_or(SmallVector<int64_t>()))
      add(number(element));
  } else {
    Shape shape = shapes.of(value);
    int64_t wanted = dimension < 0 ? dimension + std::ssize(shape) : dimension;
    for (auto [i, size] : llvm::enumerate(shape))
      if (name == "dims" || static_cast<int64_t>(i) == wanted)
        add(number(size));
  }
}

void Property::readOption(Operation *op,
                          SmallVectorImpl<Reading> &readings) const {
  using tfl::OptionField;
  const tfl::OpInfo *info = tfl::infoOf(op);
  const OptionField *field = info ? info->findField(spelling) : nullptr;
  Attribute value = op->getAttr(spelling);
  if (llvm::isa_and_nonnull<mlir::BoolAttr>(value) ||
      (field && field->type == OptionField::Bool))
    readings.push_back({flag(tfl::intOption(op, spelling))});
  else if (llvm::isa_and_nonnull<mlir::FloatAttr>(value))
    readings.push_back({tfl::floatOption(op, spelling)});
  else if (llvm::isa_and_nonnull<mlir::ArrayAttr>(value))
    for (int64_t element : tfl::listOption(op, spelling))
      readings.push_back({number(element)});
  else if (llvm::isa_and_nonnull<StringAttr>(value) ||
           (field && !field->words.empty()))
    readings.push_back({tfl::wordOption(op, spelling)});
  else if (field || value)
    readings.push_back({number(tfl::intOption(op, spelling))});
}

void Property::read(Operation *op, const Shapes &shapes,
                    SmallVectorImpl<Reading> &readings) const {
  auto one = [&](ValueRange values, auto holder, unsigned i) {
    readTensor(i < values.size() ? values[i] : Value(), {{}, holder, i}, shapes,
               readings);
  };
  auto all = [&](ValueRange values, auto holder) {
    for (unsigned i = 0; i < values.size(); ++i)
      if (subject != Subject::Data || !tfl::isConstant(values[i]))
        one(values, holder, i);
  };
  switch (subject) {
  case Subject::Op:
    if (opFeature)
      return readings.push_back({opFeature->read(op, shapes)});
    return readOption(op, readings);
  case Subject::Input:
    return one(op->getOperands(), Reading::OfInput, position);
  case Subject::Output:
    return one(op->getResults(), Reading::OfOutput, position);
  case Subject::Higher:
  case Subject::Lower: {
    bool secondIsHigher =
        shapeAt(op, 1, shapes).size() > shapeAt(op, 0, shapes).size();
    return one(op->getOperands(), Reading::OfInput,
               secondIsHigher == (subject == Subject::Higher));
  }
  default:
    if (subject != Subject::Outputs)
      all(op->getOperands(), Reading::OfInput);
    if (subject != Subject::Inputs)
      all(op->getResults(), Reading::OfOutput);
  }
}

std::string Property::describe(const Reading &reading) const {
  if (reading.holder == Reading::OfOp)
    return spelling + " is " + toString(reading.fact);
  return (Twine(reading.holder == Reading::OfInput ? "input " : "output ") +
          Twine(reading.position) + " has " +
          StringRef(spelling).split('.').second +
          (domain() == Domain::Flag ? " = " : " ") + toString(reading.fact))
      .str();
}

} // namespace tac
