#include "tac/tflite/Options.h"

#include "tac/dialect/Dialect.h"
#include "tac/dialect/Elements.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Types.h"

namespace tac::tflite {
namespace {

using tfl::OptionField;

size_t optionsSlot(const tfl::OptionsTable &table) {
  return table.unionNumber == 1 ? OperatorSlot::Options
                                : OperatorSlot::Options2;
}

class FieldReader {
public:
  FieldReader(Table table, ArrayRef<StringAttr> functions)
      : table(table), functions(functions),
        builder(functions.front().getContext()) {}

  /// Null if the value is newer than we know, or names no subgraph.
  Attribute read(size_t slot, const OptionField &field) {
    int8_t byte = scalar<int8_t>(slot, field);
    switch (field.type) {
    case OptionField::Bool:
      return builder.getBoolAttr(byte);
    case OptionField::Int8:
      return builder.getI32IntegerAttr(byte);
    case OptionField::Int32:
      return builder.getI32IntegerAttr(scalar<int32_t>(slot, field));
    case OptionField::Int64:
      return builder.getI64IntegerAttr(scalar<int64_t>(slot, field));
    case OptionField::Float:
      return builder.getF32FloatAttr(scalar<float>(slot, field));
    case OptionField::Word:
    case OptionField::LstmKernel:
    case OptionField::MirrorPadMode:
      return word(field, byte);
    case OptionField::ElementType:
      return mlir::TypeAttr::get(tfl::mlirTypeOf(
          builder.getContext(), static_cast<tfl::ElementType>(byte)));
    case OptionField::Subgraph:
      return symbol(table.scalar<int32_t>(slot));
    case OptionField::SubgraphName: {
      mlir::FlatSymbolRefAttr found = symbol(table.scalar<int32_t>(slot));
      return found ? found.getAttr() : nullptr;
    }
    case OptionField::SubgraphList: {
      auto symbols =
          llvm::map_to_vector(table.vector(slot), [&](int32_t i) -> Attribute {
            return symbol(i);
          });
      return llvm::is_contained(symbols, Attribute())
                 ? nullptr
                 : builder.getArrayAttr(symbols);
    }
    case OptionField::String:
      return builder.getStringAttr(table.bytes(slot));
    case OptionField::Bytes:
      return builder.getAttr<tfl::ConstBytesAttr>(table.bytes(slot));
    case OptionField::BoolList:
      return intList(table.vector<uint8_t>(slot));
    case OptionField::Int32List:
      return intList(table.vector(slot));
    case OptionField::Int64List:
      return intList(table.copy<int64_t>(slot));
    case OptionField::FloatList:
      return builder.getF32ArrayAttr(table.vector<float>(slot));
    case OptionField::Any:
      break;
    }
    return nullptr;
  }

private:
  template <typename T>
  T scalar(size_t slot, const OptionField &field) const {
    return table.scalar<T>(slot, field.defaultValue);
  }

  template <typename Range>
  Attribute intList(const Range &values) {
    return builder.getI64ArrayAttr(llvm::to_vector_of<int64_t>(values));
  }

  mlir::FlatSymbolRefAttr symbol(uint32_t index) const {
    return index < functions.size()
               ? mlir::FlatSymbolRefAttr::get(functions[index])
               : nullptr;
  }

  Attribute word(const OptionField &field, uint8_t position) {
    if (position >= field.words.size())
      return nullptr;
    StringRef text = field.words[position];
    if (field.type == OptionField::LstmKernel)
      return builder.getAttr<tfl::LstmKernelAttr>(text);
    if (field.type == OptionField::MirrorPadMode)
      return builder.getAttr<tfl::MirrorPadAttr>(text);
    return builder.getStringAttr(text);
  }

  Table table;
  ArrayRef<StringAttr> functions;
  mlir::Builder builder;
};

int8_t typeCode(Type type) {
  return static_cast<int8_t>(tfl::elementTypeOf(type));
}

class FieldWriter {
public:
  FieldWriter(Operation *op, const SubgraphIndices &subgraphs,
              TableBuilder &builder, TableEdit &edit)
      : op(op), subgraphs(subgraphs), builder(builder), edit(edit) {}

  Error write(size_t slot, const OptionField &field) {
    int8_t fallback = field.defaultValue;
    if (field.use == OptionField::ResultType)
      edit.setScalar(slot, typeCode(op->getResults().back().getType()),
                     fallback);
    if (field.use == OptionField::OperandType)
      edit.setScalar(slot, typeCode(op->getOperand(0).getType()), fallback);
    Attribute value = tfl::optionsOf(op).get(field.name);
    if (!value || field.use == OptionField::ResultType ||
        field.use == OptionField::OperandType)
      return Error::success();

    int64_t integer = tfl::intOption(op, field.name);
    switch (field.type) {
    case OptionField::Bool:
    case OptionField::Int8:
      edit.setScalar<int8_t>(slot, integer, fallback);
      break;
    case OptionField::Int32:
      edit.setScalar<int32_t>(slot, integer, fallback);
      break;
    case OptionField::Int64:
      edit.setScalar<int64_t>(slot, integer, fallback);
      break;
    case OptionField::Float:
      edit.setScalar<float>(slot, tfl::floatOption(op, field.name));
      break;
    case OptionField::Word:
    case OptionField::LstmKernel:
    case OptionField::MirrorPadMode:
      edit.setScalar<int8_t>(
          slot, llvm::find(field.words, tfl::wordOption(op, field.name)) -
                    field.words.begin());
      break;
    case OptionField::ElementType:
      edit.setScalar(slot, typeCode(cast<mlir::TypeAttr>(value).getValue()),
                     fallback);
      break;
    case OptionField::Subgraph:
    case OptionField::SubgraphName:
      edit.setScalar(slot, indexOf(value));
      break;
    case OptionField::SubgraphList:
      edit.setInts(
          slot, llvm::map_to_vector(cast<mlir::ArrayAttr>(value),
                                    [&](Attribute a) { return indexOf(a); }));
      break;
    case OptionField::String:
      edit.setString(slot, tfl::wordOption(op, field.name));
      break;
    case OptionField::Bytes: {
      std::string storage;
      TAC_ASSIGN(StringRef bytes, tfl::encodeElements(value, storage));
      edit.setReference(slot, builder.addVector(bytes, 1, 16));
      break;
    }
    case OptionField::BoolList:
      setList<uint8_t>(slot, tfl::listOption(op, field.name));
      break;
    case OptionField::Int32List:
      setList<int32_t>(slot, tfl::listOption(op, field.name));
      break;
    case OptionField::Int64List:
      setList<int64_t>(slot, tfl::listOption(op, field.name));
      break;
    case OptionField::FloatList:
      setList<float>(
          slot, llvm::map_range(
                    cast<mlir::ArrayAttr>(value).getAsRange<mlir::FloatAttr>(),
                    [](mlir::FloatAttr f) { return f.getValueAsDouble(); }));
      break;
    case OptionField::Any:
      break;
    }
    return Error::success();
  }

private:
  template <typename T, typename Range>
  void setList(size_t slot, const Range &values) {
    edit.setReference(slot,
                      builder.addVector<T>(llvm::to_vector_of<T>(values)));
  }

  int32_t indexOf(Attribute function) const {
    auto symbol = dyn_cast<mlir::FlatSymbolRefAttr>(function);
    return subgraphs.lookup(symbol ? symbol.getAttr()
                                   : cast<StringAttr>(function));
  }

  Operation *op;
  const SubgraphIndices &subgraphs;
  TableBuilder &builder;
  TableEdit &edit;
};

bool holdsDefault(Table table, size_t slot, const OptionField &field) {
  FieldSchema layout = TableSchema{{}, field}[0];
  if (layout.kind != FieldSchema::Scalar)
    return !table.field(slot);
  return layout.size == 1
             ? table.scalar(slot, field.defaultValue) == field.defaultValue
             : table.scalar<int32_t>(slot) == 0;
}

} // namespace

Expected<bool> readOptions(const tfl::OpInfo &info, Table op,
                           ArrayRef<StringAttr> functions,
                           SmallVectorImpl<NamedAttribute> &attributes) {
  Table table = op.member(optionsSlot(*info.options), info.options->tag);
  FieldReader reader(table, functions);
  bool known = true;
  for (auto [slot, field] : llvm::enumerate(info.options->fields)) {
    if (field.use == OptionField::ResultType ||
        field.use == OptionField::OperandType ||
        (field.use == OptionField::Quiet && holdsDefault(table, slot, field)))
      continue;
    if (Attribute value = reader.read(slot, field))
      attributes.emplace_back(field.name, value);
    else if (field.namesSubgraphs())
      return makeError("its subgraph '{0}' is out of range: there are {1}",
                       field.name, functions.size());
    else
      known = false;
  }
  return known;
}

Error writeOptions(Operation *op, Table original,
                   const SubgraphIndices &subgraphs, TableBuilder &builder,
                   TableEdit &edit) {
  const tfl::OpInfo &info = *tfl::infoOf(op);
  const tfl::OptionsTable &table = *info.options;
  bool keep = original && !tfl::originOf(op).edited;
  if (!keep)
    for (NamedAttribute option : tfl::optionsOf(op))
      if (!info.findField(option.getName()))
        return makeError("a .tflite file has no place for its attribute '{0}'",
                         option.getName().getValue());
  if (table.unionNumber == 0)
    return Error::success();

  size_t slot = optionsSlot(table);
  TableEdit options(builder, {{}, table.fields},
                    keep ? original.member(slot, table.tag) : Table());
  FieldWriter writer(op, subgraphs, builder, options);
  for (auto [position, field] : llvm::enumerate(table.fields))
    if (!keep || field.namesSubgraphs())
      TAC_TRY(writer.write(position, field));
  if (!keep || options.changed())
    edit.setScalar(slot - 1, table.tag).setReference(slot, options.finish());
  return Error::success();
}

} // namespace tac::tflite
