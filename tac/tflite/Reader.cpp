#include "tac/tflite/Reader.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Types.h"
#include "tac/tflite/ControlEdges.h"
#include "tac/tflite/Options.h"
#include "tac/tflite/Origins.h"
#include "tac/tflite/Signatures.h"
#include "tac/tflite/Tensors.h"

namespace tac::tflite {
namespace {

using tfl::OpKind;

/// How much of a tensor or an op its type and options leave unsaid.
enum class Opacity : uint8_t { None, Blockwise, Unknown };

/// Whether the operator's lists are ones that its builtin takes.
bool fitsDescription(const tfl::OpInfo &info, ArrayRef<int32_t> inputs,
                     ArrayRef<int32_t> outputs) {
  for (auto [position, index] : llvm::enumerate(inputs))
    if (index < 0 && !info.mayOmit(position))
      return false;
  return info.operands.contains(inputs.size()) &&
         info.results.contains(outputs.size()) &&
         (info.kind == OpKind::Custom || !llvm::is_contained(outputs, -1));
}

class SubgraphReader {
public:
  SubgraphReader(const Source &source, int32_t index,
                 ArrayRef<StringAttr> functions)
      : source(source), index(index), functions(functions),
        subgraph(source.subgraph(index)),
        tensors(subgraph.children(SubgraphSlot::Tensors)),
        operators(subgraph.children(SubgraphSlot::Operators)),
        builder(functions.front().getContext()), values(tensors.size()),
        producers(tensors.size(), -1), ordered(operators.size()) {}

  /// Keeps the ops of these edges in order.
  Error order(ArrayRef<std::pair<int32_t, int32_t>> edges) {
    for (auto [first, second] : edges) {
      if (first < 0 || first >= second ||
          static_cast<size_t>(second) >= ordered.size())
        return makeError("the control edge from op {0} to op {1} is out of "
                         "range or points backwards",
                         first, second);
      ordered[first] = ordered[second] = true;
    }
    return Error::success();
  }

  Expected<FuncOp> read(ModuleOp module) {
    builder.setInsertionPointToEnd(module.getBody());
    function = FuncOp::create(
        builder, subgraphLocation(index, mlir::NameLoc::get(functions[index])),
        functions[index], builder.getFunctionType({}, {}));
    builder.setInsertionPointToEnd(function.addEntryBlock());
    TAC_TRY(findProducers());
    TAC_TRY(readInputs());
    for (auto [position, op] : llvm::enumerate(operators))
      TAC_TRY(inContext("op " + Twine(position), readOperator(position, op)));

    SmallVector<Value> outputs;
    for (int32_t tensor : subgraph.vector(SubgraphSlot::Outputs)) {
      TAC_ASSIGN(outputs.emplace_back(), valueOf(tensor));
    }
    ReturnOp::create(builder, builder.getUnknownLoc(), outputs);
    function.setType(builder.getFunctionType(
        function.front().getArgumentTypes(), ValueRange(outputs).getTypes()));
    markArguments();
    return function;
  }

private:
  bool isVariable(int32_t tensor) const {
    return tensors[tensor].scalar<uint8_t>(TensorSlot::IsVariable);
  }

  Error findProducers() {
    for (auto [position, op] : llvm::enumerate(operators))
      for (int32_t tensor : op.vector(OperatorSlot::Outputs)) {
        // Old models update a variable by listing it as an output.
        if (tensor < 0 || isVariable(tensor))
          continue;
        if (producers[tensor] >= 0)
          return makeError("tensor {0} has two producers: ops {1} and {2}",
                           tensor, producers[tensor], position);
        producers[tensor] = position;
      }
    return Error::success();
  }

  Location locationOf(int32_t tensor) {
    StringRef name = tensor < 0 ? "" : tensors[tensor].bytes(TensorSlot::Name);
    if (name.empty())
      return builder.getUnknownLoc();
    return mlir::NameLoc::get(builder.getStringAttr(name));
  }

  Expected<mlir::TensorType> typeOf(int32_t tensor, bool isConstant = false) {
    return inContext(
        "tensor " + Twine(tensor),
        readType(builder.getContext(), tensors[tensor], isConstant));
  }

  Opacity opacityOf(int32_t position) const {
    Table tensor = tensors[position];
    if (source.holdsUnknown(tensor) ||
        tensor.scalar<uint8_t>(TensorSlot::Type) >= tfl::elementTypeCount)
      return Opacity::Unknown;
    if (!tensor.child(TensorSlot::Quantization)
             .scalar<uint8_t>(QuantizationSlot::DetailsTag))
      return Opacity::None;
    bool isWeights =
        !source.bufferData(tensor.scalar<uint32_t>(TensorSlot::Buffer)).empty();
    return isWeights && scaleTensorsOf(tensor) ? Opacity::Blockwise
                                               : Opacity::Unknown;
  }

  void mark(Operation *op, Opacity opacity) {
    if (opacity == Opacity::Unknown)
      op->setDiscardableAttr(tfl::opaqueAttr, builder.getUnitAttr());
    else if (opacity == Opacity::Blockwise)
      op->setDiscardableAttr(tfl::opaqueAttr,
                             builder.getStringAttr("blockwise"));
  }

  Error readInputs() {
    for (int32_t tensor : subgraph.vector(SubgraphSlot::Inputs)) {
      if (producers[tensor] >= 0)
        return makeError("tensor {0} has two producers: it is an input, and "
                         "an output of op {1}",
                         tensor, producers[tensor]);
      TAC_ASSIGN(Type type, typeOf(tensor));
      values[tensor] = function.front().addArgument(
          type, tensorLocation({index, tensor}, locationOf(tensor)));
    }
    return Error::success();
  }

  void markArguments() {
    for (auto [i, tensor] :
         llvm::enumerate(subgraph.vector(SubgraphSlot::Inputs))) {
      if (isVariable(tensor))
        function.setArgAttr(i, tfl::variableAttr, builder.getUnitAttr());
      if (Attribute stored = readStoredShape(
              tensors[tensor],
              cast<mlir::TensorType>(function.getArgumentTypes()[i])))
        function.setArgAttr(i, storedShapeAttr, stored);
    }
  }

  Expected<Value> valueOf(int32_t tensor) {
    if (tensor < 0) {
      if (!none)
        none = tfl::createNone(builder, builder.getUnknownLoc());
      return none;
    }
    if (values[tensor])
      return values[tensor];
    if (producers[tensor] >= 0)
      return makeError("it reads tensor {0} before op {1} has produced it: the "
                       "ops form a cycle or are out of order",
                       tensor, producers[tensor]);
    TAC_ASSIGN(values[tensor], readConstant(tensor));
    return values[tensor];
  }

  Attribute mapped(StringRef bytes) {
    return builder.getAttr<tfl::MappedBytesAttr>(bytes.data(), bytes.size());
  }

  Expected<Value> readConstant(int32_t position) {
    Table tensor = tensors[position];
    StringRef data =
        source.bufferData(tensor.scalar<uint32_t>(TensorSlot::Buffer));
    // Only a variable, or a tensor whose data was stripped, has none.
    bool hasShape = !data.empty() ||
                    !llvm::is_contained(tensor.vector(TensorSlot::Shape), -1);
    TAC_ASSIGN(mlir::TensorType type, typeOf(position, hasShape));
    bool quantized = tfl::storageTypeOf(type) != type;
    OpKind kind = quantized ? OpKind::QConst : OpKind::Const;
    SmallVector<NamedAttribute, 3> options;
    if (quantized)
      options.emplace_back("qtype", mlir::TypeAttr::get(type));

    if (tensor.scalar<uint32_t>(TensorSlot::ExternalBuffer)) {
      kind = OpKind::ExternalConst;
      options.clear();
    } else if (Table sparsity = tensor.child(TensorSlot::Sparsity)) {
      kind = quantized ? OpKind::SparseQConst : OpKind::SparseConst;
      options.emplace_back("compressed_data", mapped(data));
      options.emplace_back("s_param",
                           readSparsity(builder.getContext(), sparsity));
    } else {
      TAC_TRY(checkSize(position, type, data));
      options.emplace_back("value", mapped(data));
    }
    Operation *op = tfl::createOp(builder, locationOf(position), kind, type, {},
                                  options, {index, position});
    if (isVariable(position))
      op->setDiscardableAttr(tfl::variableAttr, builder.getUnitAttr());
    mark(op, opacityOf(position));
    return op->getResult(0);
  }

  Error checkSize(int32_t tensor, mlir::TensorType type, StringRef data) const {
    tfl::ElementType element = tfl::elementTypeOf(type);
    if (data.empty() || tfl::bitWidthOf(element) == 0 ||
        opacityOf(tensor) != Opacity::None)
      return Error::success();
    uint64_t size = tfl::byteSize(element, tfl::elementCount(type.getShape()));
    if (data.size() >= size)
      return Error::success();
    return makeError("tensor {0} needs {1} bytes, but its buffer has {2}",
                     tensor, size, data.size());
  }

  /// The attributes that are not in an options table.
  Error readOtherAttributes(const tfl::OpInfo &info, Table op,
                            ArrayRef<Type> types,
                            SmallVectorImpl<NamedAttribute> &options) {
    Table code = source.codeOf(op);
    switch (info.kind) {
    case OpKind::Unknown:
      options.emplace_back("builtin_code",
                           builder.getI32IntegerAttr(builtinCodeOf(code)));
      break;
    case OpKind::Custom:
      options.emplace_back("custom_code", builder.getStringAttr(code.bytes(
                                              CodeSlot::CustomCode)));
      options.emplace_back("custom_option", mapped(source.customOptions(op)));
      break;
    case OpKind::Quantize:
      options.emplace_back("qtype", mlir::TypeAttr::get(types.front()));
      break;
    case OpKind::Lstm:
    case OpKind::UnidirectionalSequenceLstm:
      for (auto [field, tensor] :
           llvm::zip(info.attributes, op.vector(OperatorSlot::Intermediates))) {
        if (tensor < 0)
          continue;
        TAC_ASSIGN(Type type, typeOf(tensor, /*isConstant=*/true));
        options.emplace_back(field.name, mlir::TypeAttr::get(type));
      }
      break;
    default:
      break;
    }
    return Error::success();
  }

  Expected<const tfl::OpInfo *> describe(Table op) const {
    ArrayRef<int32_t> inputs = op.vector(OperatorSlot::Inputs);
    ArrayRef<int32_t> outputs = op.vector(OperatorSlot::Outputs);
    const tfl::OpInfo *info =
        tfl::findBuiltin(builtinCodeOf(source.codeOf(op)));
    if (info && (inputs.size() < info->operands.min ||
                 outputs.size() < info->results.min))
      return makeError("{0} has {1} inputs and {2} outputs, but needs at least "
                       "{3} and {4}",
                       info->builtinName, inputs.size(), outputs.size(),
                       info->operands.min, info->results.min);
    return info && fitsDescription(*info, inputs, outputs)
               ? info
               : &tfl::infoOf(OpKind::Unknown);
  }

  Error readOperator(int32_t position, Table table) {
    TAC_ASSIGN(const tfl::OpInfo *info, describe(table));
    ArrayRef<int32_t> inputs = table.vector(OperatorSlot::Inputs);
    ArrayRef<int32_t> outputs = table.vector(OperatorSlot::Outputs);
    SmallVector<Value> operands;
    for (int32_t tensor : inputs) {
      TAC_ASSIGN(operands.emplace_back(), valueOf(tensor));
    }
    SmallVector<Type, 2> types(outputs.size(), builder.getNoneType());
    SmallVector<Location, 2> names;
    for (auto [type, tensor] : llvm::zip(types, outputs)) {
      names.push_back(locationOf(tensor));
      if (tensor >= 0) {
        TAC_ASSIGN(type, typeOf(tensor));
      }
    }

    SmallVector<NamedAttribute, 8> options;
    TAC_ASSIGN(bool known, readOptions(*info, table, functions, options));
    TAC_TRY(readOtherAttributes(*info, table, types, options));
    Table code = source.codeOf(table);
    Location location =
        names.size() == 1 ? names.front()
        : names.empty()
            ? builder.getUnknownLoc()
            : mlir::FusedLoc::get(builder.getContext(), names, Attribute());
    Operation *op = tfl::createOp(
        builder, location, info->kind, types, operands, options,
        {index, position, code.scalar<int32_t>(CodeSlot::Version, 1)});

    known &= !source.holdsUnknown(table) && !source.holdsUnknown(code);
    Opacity opacity = known ? Opacity::None : Opacity::Unknown;
    bool isOrdered =
        ordered[position] ||
        llvm::any_of(table.vector<uint8_t>(OperatorSlot::MutatingInputs),
                     llvm::identity());
    for (int32_t tensor : llvm::concat<const int32_t>(inputs, outputs)) {
      if (tensor < 0)
        continue;
      opacity = std::max(opacity, opacityOf(tensor));
      isOrdered |= isVariable(tensor) && (llvm::is_contained(outputs, tensor) ||
                                          !tfl::isVariable(values[tensor]));
    }
    mark(op, opacity);
    if (isOrdered)
      op->setDiscardableAttr(tfl::orderedAttr, builder.getUnitAttr());
    defineResults(op, outputs);
    return Error::success();
  }

  void defineResults(Operation *op, ArrayRef<int32_t> outputs) {
    SmallVector<Attribute, 2> stored;
    for (auto [tensor, result] : llvm::zip(outputs, op->getResults())) {
      if (tensor >= 0)
        values[tensor] = result;
      stored.push_back(
          tensor < 0 ? nullptr
                     : readStoredShape(tensors[tensor], cast<mlir::TensorType>(
                                                            result.getType())));
    }
    if (llvm::count(stored, Attribute()) == std::ssize(stored))
      return;
    llvm::replace(stored, Attribute(), Attribute(builder.getUnitAttr()));
    op->setDiscardableAttr(storedShapeAttr, builder.getArrayAttr(stored));
  }

  const Source &source;
  int32_t index;
  ArrayRef<StringAttr> functions;
  Table subgraph;
  TableList tensors, operators;
  OpBuilder builder;
  FuncOp function;
  Value none;
  std::vector<Value> values;
  std::vector<int32_t> producers;
  std::vector<bool> ordered;
};

SmallVector<StringAttr> nameFunctions(TableList subgraphs,
                                      MLIRContext &context) {
  SmallVector<StringAttr> names;
  llvm::DenseSet<StringAttr> taken;
  for (auto [index, subgraph] : llvm::enumerate(subgraphs)) {
    std::string name = subgraph.bytes(SubgraphSlot::Name).str();
    if (name.empty())
      name = index == 0 ? "main" : "subgraph_" + std::to_string(index);
    while (!taken.insert(StringAttr::get(&context, name)).second)
      name += "_" + std::to_string(index);
    names.push_back(StringAttr::get(&context, name));
  }
  return names;
}

} // namespace

Expected<mlir::OwningOpRef<ModuleOp>> readModule(const Source &source,
                                                 MLIRContext &context) {
  context.loadDialect<tfl::TflDialect>();
  TableList subgraphs = source.model().children(ModelSlot::Subgraphs);
  SmallVector<StringAttr> names = nameFunctions(subgraphs, context);
  std::optional<ControlEdges> edges = decodeControlEdges(
      source.metadata(controlEdgesName).value_or(""), subgraphs.size());

  mlir::OwningOpRef<ModuleOp> module =
      ModuleOp::create(mlir::UnknownLoc::get(&context));
  SmallVector<FuncOp> functions;
  for (size_t index = 0; index < subgraphs.size(); ++index) {
    SubgraphReader reader(source, index, names);
    if (edges)
      TAC_TRY(
          inContext("subgraph " + Twine(index), reader.order((*edges)[index])));
    TAC_ASSIGN(functions.emplace_back(),
               inContext("subgraph " + Twine(index), reader.read(*module)));
    functions.back().setPrivate();
  }
  readSignatures(source, functions);
  TAC_TRY(tfl::calleesFirst(*module).takeError());
  return module;
}

} // namespace tac::tflite
