#include "tac/cost_models/fit/ShapeRow.h"

#include "tac/cost_models/CountWork.h"
#include "tac/cost_models/OpTraits.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace tac {
namespace {

constexpr int64_t maxInputs = 10000;

struct Description {
  Shape input;
  Shape output;
  Shape kernel;
  int64_t stride = 1;
  int64_t groups = 1;
  /// 0 for as many as the op usually has.
  int64_t inputs = 0;
  SmallVector<const tfl::OpInfo *> fused;
};

Expected<int64_t> parseSize(StringRef text) {
  // Data frames write whole numbers as 3.0 in a column that has blanks.
  double size = 0;
  if (!llvm::to_float(text.trim(), size) || !(size >= 1 && size <= INT32_MAX) ||
      size != int32_t(size))
    return makeError("'{0}' is not a whole number above zero", text);
  return int64_t(size);
}

Expected<Shape> parseShape(StringRef text) {
  SmallVector<StringRef> sides;
  llvm::SplitString(text, sides, "xX, []()");
  if (sides.empty())
    return makeError("expected a size such as 3 or 1x56x56x64");
  Shape shape;
  for (StringRef side : sides) {
    TAC_ASSIGN(shape.emplace_back(), parseSize(side));
  }
  return shape;
}

Error parseFused(StringRef names, Description &op) {
  for (StringRef name : llvm::split(names, '+')) {
    name = name.trim();
    const tfl::OpInfo *info =
        tfl::findOp(name.equals_insensitive("sigmoid") ? "logistic" : name);
    if (!info)
      return makeError("unknown fused op '{0}'", name);
    // A clamp is an option of the op before it, on every device.
    if (!name.starts_with_insensitive("relu"))
      op.fused.push_back(info);
  }
  return Error::success();
}

Error parseAttributes(StringRef text, Description &op) {
  for (StringRef pair : llvm::split(text, ';')) {
    auto [name, value] = pair.split('=');
    std::string key = columnName(name);
    if (key == "fused")
      TAC_TRY(parseFused(value, op));
    if (key == "groups" || key == "inputs") {
      int64_t &count = key == "groups" ? op.groups : op.inputs;
      TAC_ASSIGN(count, parseSize(value));
    }
  }
  if (op.inputs > maxInputs || op.input.back() % op.groups != 0)
    return makeError("'{0}' does not fit the input", text);
  return Error::success();
}

bool hasKernel(const OpTraits &traits) {
  return traits.opClass == OpClass::Convolution ||
         traits.opClass == OpClass::Depthwise ||
         traits.opClass == OpClass::Pool;
}

Expected<Description> parseDescription(const OpTraits &traits,
                                       const CsvTable &table,
                                       const CsvTable::Row &row) {
  auto shapeIn = [&](StringRef column) {
    return inContext(column, parseShape(table.cell(row, column)));
  };
  Description op;
  TAC_ASSIGN(op.input, shapeIn("input_shape"));
  TAC_ASSIGN(op.output, shapeIn("output_shape"));
  if (hasKernel(traits)) {
    TAC_ASSIGN(op.kernel, shapeIn("kernel"));
    if (op.kernel.size() == 1)
      op.kernel.resize(op.input.size() == 5 ? 3 : 2, op.kernel.front());
  }
  if (hasKernel(traits) && !table.cell(row, "stride").empty()) {
    TAC_ASSIGN(Shape strides, shapeIn("stride"));
    op.stride = *llvm::max_element(strides);
  }
  TAC_TRY(inContext("attrs", parseAttributes(table.cell(row, "attrs"), op)));
  return op;
}

Shape filterShape(const OpTraits &traits, const Description &op) {
  Shape filter = op.kernel;
  filter.push_back(op.output.back());
  if (traits.opClass != OpClass::Depthwise)
    filter.push_back(op.input.back() / op.groups);
  return filter;
}

SmallVector<TensorFacts, 4> operandsOf(const tfl::OpInfo &info,
                                       const Description &op) {
  const OpTraits &traits = traitsOf(info.kind);
  TensorFacts input{op.input};
  TensorFacts bias{{op.output.back()}};
  if (traits.count == Count::Filter)
    return {input, {filterShape(traits, op)}, bias};
  if (traits.count == Count::TransposedFilter)
    return {{.omitted = true}, {filterShape(traits, op)}, input, bias};
  if (traits.count == Count::Product) {
    Shape right(ArrayRef(op.input).drop_back(op.input.size() > 1 ? 2 : 1));
    right.append({op.input.back(), op.output.back()});
    return {input, {right}};
  }
  bool binary = traits.count == Count::Outputs && info.operands.min == 2;
  SmallVector<TensorFacts, 4> operands(op.inputs ? op.inputs : 1 + binary,
                                       input);
  if (info.kind == tfl::OpKind::Concatenation) {
    // The table has one input's shape, but together they make the output.
    for (TensorFacts &operand : operands)
      operand.shape = {0};
    operands.front().shape = op.output;
  }
  return operands;
}

OpWork workOf(const tfl::OpInfo &info, const Description &op,
              NumericType type) {
  OpWork work =
      countWork({info.kind,
                 operandsOf(info, op),
                 {{op.output}},
                 uint64_t(op.stride),
                 op.kernel.empty() ? 0 : tfl::elementCount(op.kernel)});
  work.name = workNameOf(info);
  work.type = type;
  return work;
}

} // namespace

Expected<NumericType> parsePrecision(StringRef text) {
  auto type =
      llvm::StringSwitch<std::optional<NumericType>>(text)
          .CasesLower({"", "float", "fp32", "fp16", "float32", "float16"},
                      NumericType::Float)
          .CasesLower({"int8", "uint8"}, NumericType::Int8)
          .CaseLower("hybrid", NumericType::Hybrid)
          .CaseLower("int16", NumericType::Int16)
          .Default(std::nullopt);
  if (!type)
    return makeError("precision: expected fp32, fp16, int8, uint8, hybrid or "
                     "int16, found '{0}'",
                     text);
  return *type;
}

bool shapesDescribe(const tfl::OpInfo &info) {
  return traitsOf(info.kind).count != Count::Steps;
}

Expected<SmallVector<OpWork, 1>> readShapeRow(const tfl::OpInfo &info,
                                              const CsvTable &table,
                                              const CsvTable::Row &row) {
  TAC_ASSIGN(NumericType type, parsePrecision(table.cell(row, "precision")));
  TAC_ASSIGN(Description op, parseDescription(traitsOf(info.kind), table, row));
  SmallVector<OpWork, 1> works = {workOf(info, op, type)};
  for (const tfl::OpInfo *fused : op.fused)
    works.emplace_back(workOf(*fused, {op.output, op.output}, type))
        .fusesIntoProducer = true;
  return works;
}

} // namespace tac
