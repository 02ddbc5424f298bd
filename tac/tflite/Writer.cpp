#include "tac/tflite/Writer.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/Elements.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Versions.h"
#include "tac/tflite/Lowering.h"
#include "tac/tflite/Metadata.h"
#include "tac/tflite/Options.h"
#include "tac/tflite/TensorList.h"
#include "tac/tflite/Tensors.h"

#include <map>

namespace tac::tflite {
namespace {

using tfl::OpKind;

/// The largest code that the deprecated field, an int8, can hold.
constexpr int32_t maxDeprecatedCode = 127;

class OperatorCodes {
public:
  OperatorCodes(TableBuilder &builder, const Source *source, bool keepNumbers)
      : builder(builder) {
    if (source && keepNumbers)
      for (Table code : source->model().children(ModelSlot::OperatorCodes))
        copy(code);
    numbersKept = !tables.empty();
  }

  uint32_t numberOf(Table op, const Source &source) {
    if (numbersKept)
      return op.scalar<uint32_t>(OperatorSlot::Code);
    auto found = numbers.find(keyOf(source.codeOf(op)));
    return found != numbers.end() ? found->second : copy(source.codeOf(op));
  }

  uint32_t numberOf(Operation *op) {
    auto code = static_cast<int32_t>(tfl::kindOf(op));
    StringRef custom = tfl::wordOption(op, "custom_code");
    int32_t version = tfl::versionOf(op);
    auto [found, isNew] =
        numbers.try_emplace({code, custom, version}, tables.size());
    if (!isNew)
      return found->second;
    TableEdit table(builder, codeSchema);
    table
        .setScalar<int8_t>(CodeSlot::DeprecatedCode,
                           std::min(code, maxDeprecatedCode))
        .setScalar(CodeSlot::Code, code)
        .setScalar(CodeSlot::Version, version, 1);
    if (tfl::kindOf(op) == OpKind::Custom)
      table.setString(CodeSlot::CustomCode, custom);
    tables.push_back(table.finish());
    return found->second;
  }

  Reference finish() { return builder.addTables(tables); }

private:
  using Key = std::tuple<int32_t, StringRef, int32_t>;

  static Key keyOf(Table code) {
    return {builtinCodeOf(code), code.bytes(CodeSlot::CustomCode),
            code.scalar<int32_t>(CodeSlot::Version, 1)};
  }

  uint32_t copy(Table code) {
    numbers.try_emplace(keyOf(code), tables.size());
    tables.push_back(builder.copy(code, codeSchema));
    return tables.size() - 1;
  }

  TableBuilder &builder;
  bool numbersKept;
  std::map<Key, uint32_t> numbers;
  SmallVector<Reference> tables;
};

bool holdsOpaqueOps(ModuleOp module) {
  return module
      .walk([](Operation *op) {
        return tfl::isOpaque(op) ? mlir::WalkResult::interrupt()
                                 : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

class ModelWriter {
public:
  ModelWriter(ModuleOp module, const Source *source,
              const WriteOptions &options)
      : module(module), source(source), options(options),
        layout(source, !options.isPart,
               !options.isPart || holdsOpaqueOps(module)),
        builder(layout.tables()), codes(builder, source, !options.isPart) {}

  Expected<EncodedModel> write(std::vector<std::string> &notes) {
    TAC_ASSIGN(SmallVector<FuncOp> functions, orderFunctions());
    unchanged =
        source && functions.size() ==
                      source->model().children(ModelSlot::Subgraphs).size();
    SmallVector<Reference> subgraphs;
    for (FuncOp function : functions) {
      TAC_ASSIGN(subgraphs.emplace_back(), writeSubgraph(function));
    }

    TableEdit model(builder, modelSchema, source ? source->model() : Table());
    model.setReference(ModelSlot::OperatorCodes, codes.finish())
        .setReference(ModelSlot::Subgraphs, builder.addTables(subgraphs));
    llvm::stable_sort(signatures, llvm::less_first());
    if (signatures.empty())
      model.clear(ModelSlot::Signatures);
    else
      model.setReference(ModelSlot::Signatures,
                         builder.addTables(llvm::to_vector(
                             llvm::make_second_range(signatures))));
    if (!source)
      model.setScalar(ModelSlot::Version, schemaVersion);
    if (auto description = module->getAttrOfType<StringAttr>(descriptionAttr))
      model.setString(ModelSlot::Description, description);
    writeMetadata(module, source, order, unchanged, options, layout, model,
                  notes);
    model.setReference(ModelSlot::Buffers, layout.addBufferTables());
    return finish(model.finish());
  }

private:
  /// The first subgraph is the one that a runtime runs.
  Expected<SmallVector<FuncOp>> orderFunctions() {
    SmallVector<FuncOp> functions(module.getOps<FuncOp>());
    if (functions.empty())
      return makeError("there is no function to write as a model");
    auto rank = [](FuncOp function) {
      return subgraphOf(function) == 0         ? 0
             : function.getSymName() == "main" ? 1
             : function.isPublic()             ? 2
                                               : 3;
    };
    FuncOp *main = llvm::min_element(
        functions, [&](FuncOp a, FuncOp b) { return rank(a) < rank(b); });
    std::rotate(functions.begin(), main, main + 1);
    for (auto [index, function] : llvm::enumerate(functions)) {
      if (!function.getBody().hasOneBlock())
        return makeError("function '{0}' must have a body of one block",
                         function.getSymName());
      indices[function.getSymNameAttr()] = index;
    }
    return functions;
  }

  Expected<EncodedModel> finish(Reference root) {
    if (!options.keepDescriptions)
      return layout.finish(root, "", "");
    if (source)
      return layout.finish(root, source->bytes(), source->appendix());
    std::string unused;
    StringRef files;
    if (auto bytes = module->getAttrOfType<tfl::ConstBytesAttr>(appendixAttr)) {
      TAC_ASSIGN(files, tfl::encodeElements(bytes, unused));
    }
    return layout.finish(root, files, files);
  }

  Table tableOf(Operation *op) const {
    tfl::Origin origin = tfl::originOf(op);
    return source && origin.inFile() ? source->op(origin.subgraph, origin.index)
                                     : Table();
  }

  /// Returns the keys of those that the op has only as attributes.
  SmallVector<unsigned> addIntermediates(Operation *op, TensorList &tensors) {
    SmallVector<unsigned> keys;
    if (Table original = tableOf(op)) {
      for (int32_t tensor : original.vector(OperatorSlot::Intermediates))
        tensors.addHidden({tfl::originOf(op).subgraph, tensor});
      return keys;
    }
    for (const tfl::OptionField &field : tfl::infoOf(op)->attributes)
      if (auto held = op->getAttrOfType<mlir::TypeAttr>(field.name);
          held && field.name.ends_with("_intermediate"))
        if (auto type = dyn_cast<mlir::TensorType>(held.getValue()))
          keys.push_back(tensors.addIntermediate(type));
    return keys;
  }

  Expected<Reference> writeSubgraph(FuncOp function) {
    int32_t index = order.size();
    std::optional<int32_t> from = source ? subgraphOf(function) : std::nullopt;
    Table original = from ? source->subgraph(*from) : Table();
    std::vector<Operation *> &ops = order.emplace_back();
    TensorList tensors(function, source);
    tensors.addValues();
    std::vector<SmallVector<unsigned>> intermediates;
    for (Operation &op : function.front().without_terminator())
      if (!tfl::isConstantOp(&op)) {
        tfl::Origin origin = tfl::originOf(&op);
        unchanged &=
            origin.subgraph == index && origin.index == std::ssize(ops);
        ops.push_back(&op);
        intermediates.push_back(addIntermediates(&op, tensors));
      }
    SmallVector<std::pair<size_t, Table>> keptSignatures;
    if (from)
      keptSignatures = findSignatures(*from, tensors);
    tensors.number();
    unchanged &=
        from == index && tensors.isUnchanged() &&
        ops.size() == original.children(SubgraphSlot::Operators).size();

    SmallVector<Reference> operators;
    for (auto [op, keys] : llvm::zip(ops, intermediates)) {
      Expected<Reference> table = writeOperator(op, keys, tensors);
      if (!table)
        return inContext(tfl::describeOp(op), table.takeError());
      operators.push_back(*table);
    }
    for (auto [position, signature] : keptSignatures)
      signatures.emplace_back(position,
                              copySignature(signature, index, tensors));
    if (!from)
      addSignatures(function, index, tensors);

    TAC_ASSIGN(Reference tensorTables, tensors.write(layout));
    TableEdit subgraph(builder, subgraphSchema, original);
    if (!original)
      subgraph.setString(SubgraphSlot::Name, function.getSymName());
    return subgraph.setReference(SubgraphSlot::Tensors, tensorTables)
        .setInts(SubgraphSlot::Inputs,
                 indicesOf(function.getArguments(), tensors))
        .setInts(SubgraphSlot::Outputs,
                 indicesOf(function.front().back().getOperands(), tensors))
        .setReference(SubgraphSlot::Operators, builder.addTables(operators))
        .finish();
  }

  static SmallVector<int32_t> indicesOf(ValueRange values,
                                        const TensorList &tensors) {
    return llvm::map_to_vector(values,
                               [&](Value v) { return tensors.indexOf(v); });
  }

  Expected<Reference> writeOperator(Operation *op, ArrayRef<unsigned> keys,
                                    const TensorList &tensors) {
    Table original = tableOf(op);
    if (!original && needsItsFile(op))
      return makeError("it has parts that its text does not hold");
    TableEdit table(builder, operatorSchema, original);
    table
        .setScalar(OperatorSlot::Code, original
                                           ? codes.numberOf(original, *source)
                                           : codes.numberOf(op))
        .setInts(OperatorSlot::Inputs, indicesOf(op->getOperands(), tensors))
        .setInts(OperatorSlot::Outputs, indicesOf(op->getResults(), tensors));
    SmallVector<int32_t> intermediates;
    for (unsigned key : keys)
      intermediates.push_back(tensors.indexOfKey(key));
    for (int32_t tensor : original.vector(OperatorSlot::Intermediates))
      intermediates.push_back(
          tensors.indexOf(TensorOrigin{tfl::originOf(op).subgraph, tensor}));
    if (!intermediates.empty())
      table.setInts(OperatorSlot::Intermediates, intermediates);
    TAC_TRY(writeOptions(op, original, indices, builder, table));

    StringRef custom = original ? source->customOptions(original) : StringRef();
    std::string unused;
    if (tfl::kindOf(op) == OpKind::Custom)
      if (Attribute bytes = tfl::optionsOf(op).get("custom_option")) {
        TAC_ASSIGN(custom, tfl::encodeElements(bytes, unused));
      }
    return layout.finishOperator(table, original, custom);
  }

  /// The source's signatures of a subgraph, with their positions.
  SmallVector<std::pair<size_t, Table>> findSignatures(int32_t subgraph,
                                                       TensorList &tensors) {
    SmallVector<std::pair<size_t, Table>> found;
    for (auto [position, signature] :
         llvm::enumerate(source->model().children(ModelSlot::Signatures))) {
      if (signature.scalar<int32_t>(SignatureSlot::Subgraph) != subgraph)
        continue;
      found.emplace_back(position, signature);
      for (size_t slot : {SignatureSlot::Inputs, SignatureSlot::Outputs})
        for (Table entry : signature.children(slot))
          tensors.addHidden(
              {subgraph, entry.scalar<int32_t>(TensorMapSlot::Tensor)});
    }
    return found;
  }

  Reference copySignature(Table original, int32_t subgraph,
                          const TensorList &tensors) {
    auto from = original.scalar<int32_t>(SignatureSlot::Subgraph);
    TableEdit signature(builder, signatureSchema, original);
    for (size_t slot : {SignatureSlot::Inputs, SignatureSlot::Outputs}) {
      SmallVector<Reference> entries;
      for (Table entry : original.children(slot)) {
        TensorOrigin tensor{from, entry.scalar<int32_t>(TensorMapSlot::Tensor)};
        entries.push_back(
            TableEdit(builder, tensorMapSchema, entry)
                .setScalar(TensorMapSlot::Tensor, tensors.indexOf(tensor))
                .finish());
      }
      signature.setReference(slot, builder.addTables(entries));
    }
    return signature.setScalar(SignatureSlot::Subgraph, subgraph).finish();
  }

  Reference writeTensorMaps(ValueRange values, mlir::ArrayAttr attributes,
                            const TensorList &tensors) {
    SmallVector<Reference> entries;
    for (auto [value, marks] :
         llvm::zip(values,
                   attributes ? attributes.getValue() : ArrayRef<Attribute>()))
      if (StringRef name =
              tfl::signatureName(cast<mlir::DictionaryAttr>(marks));
          !name.empty())
        entries.push_back(
            TableEdit(builder, tensorMapSchema)
                .setString(TensorMapSlot::Name, name)
                .setScalar(TensorMapSlot::Tensor, tensors.indexOf(value))
                .finish());
    return builder.addTables(entries);
  }

  void addSignatures(FuncOp function, int32_t subgraph,
                     const TensorList &tensors) {
    for (StringRef key : tfl::signatureKeys(function)) {
      TableEdit signature(builder, signatureSchema);
      signature
          .setReference(SignatureSlot::Inputs,
                        writeTensorMaps(function.getArguments(),
                                        function.getAllArgAttrs(), tensors))
          .setReference(SignatureSlot::Outputs,
                        writeTensorMaps(function.front().back().getOperands(),
                                        function.getAllResultAttrs(), tensors))
          .setString(SignatureSlot::Key, key)
          .setScalar(SignatureSlot::Subgraph, subgraph);
      signatures.emplace_back(SIZE_MAX, signature.finish());
    }
  }

  ModuleOp module;
  const Source *source;
  const WriteOptions &options;
  FileLayout layout;
  TableBuilder &builder;
  OperatorCodes codes;
  SubgraphIndices indices;
  OpOrder order;
  /// Each with its position in the source.
  SmallVector<std::pair<size_t, Reference>> signatures;
  bool unchanged = false;
};

} // namespace

Expected<EncodedModel> writeModule(ModuleOp module, const Source *source,
                                   std::vector<std::string> &notes,
                                   const WriteOptions &options) {
  mlir::OwningOpRef<ModuleOp> lowered;
  if (needsLowering(module)) {
    lowered = module.clone();
    module = *lowered;
    TAC_TRY(lowerToBuiltins(module, notes));
  }
  TAC_TRY(tfl::calleesFirst(module).takeError());
  return ModelWriter(module, source, options).write(notes);
}

} // namespace tac::tflite
