#include "tac/tflite/Signatures.h"

#include "tac/dialect/Functions.h"

#include "llvm/ADT/StringExtras.h"

namespace tac::tflite {
namespace {

void markEntryPoint(FuncOp function, Table subgraph) {
  mlir::Builder builder(function.getContext());
  TableList tensors = subgraph.children(SubgraphSlot::Tensors);
  auto joined = [&](size_t slot) {
    return builder.getStringAttr(
        llvm::join(llvm::map_range(subgraph.vector(slot),
                                   [&](int32_t i) {
                                     return tensors[i].bytes(TensorSlot::Name);
                                   }),
                   ","));
  };
  function.setPublic();
  function->setAttr(
      tfl::entryFunctionAttr,
      builder.getDictionaryAttr({{"inputs", joined(SubgraphSlot::Inputs)},
                                 {"outputs", joined(SubgraphSlot::Outputs)}}));
}

void markSignature(FuncOp function, Table subgraph, Table signature) {
  mlir::Builder builder(function.getContext());
  SmallVector<Attribute> keys;
  if (auto known =
          function->getAttrOfType<mlir::ArrayAttr>(tfl::exportedNamesAttr))
    llvm::append_range(keys, known);
  else
    markEntryPoint(function, subgraph);
  keys.push_back(builder.getStringAttr(signature.bytes(SignatureSlot::Key)));
  function->setAttr(tfl::exportedNamesAttr, builder.getArrayAttr(keys));

  auto withNames = [&](size_t listSlot, size_t mapSlot, mlir::ArrayAttr old) {
    // Two outputs may be one tensor under two names.
    llvm::DenseMap<int32_t, SmallVector<StringRef, 1>> names;
    for (Table entry : llvm::reverse(signature.children(mapSlot)))
      names[entry.scalar<int32_t>(TensorMapSlot::Tensor)].push_back(
          entry.bytes(TensorMapSlot::Name));
    SmallVector<mlir::DictionaryAttr> all;
    for (auto [i, tensor] : llvm::enumerate(subgraph.vector(listSlot))) {
      mlir::NamedAttrList list(old ? cast<mlir::DictionaryAttr>(old[i])
                                   : nullptr);
      if (auto &left = names[tensor]; !left.empty())
        list.set(tfl::indexPathAttr,
                 builder.getStrArrayAttr(left.pop_back_val()));
      all.push_back(list.getDictionary(builder.getContext()));
    }
    return all;
  };
  function.setAllArgAttrs(withNames(SubgraphSlot::Inputs, SignatureSlot::Inputs,
                                    function.getAllArgAttrs()));
  function.setAllResultAttrs(withNames(SubgraphSlot::Outputs,
                                       SignatureSlot::Outputs,
                                       function.getAllResultAttrs()));
}

} // namespace

void readSignatures(const Source &source, ArrayRef<FuncOp> functions) {
  markEntryPoint(functions.front(), source.subgraph(0));
  for (Table signature : source.model().children(ModelSlot::Signatures)) {
    auto index = signature.scalar<uint32_t>(SignatureSlot::Subgraph);
    markSignature(functions[index], source.subgraph(index), signature);
  }
}

SignatureList::SignatureList(TableBuilder &builder, const Source *source)
    : builder(builder), source(source) {
  if (source)
    for (auto [position, signature] :
         llvm::enumerate(source->model().children(ModelSlot::Signatures)))
      originals[signature.scalar<int32_t>(SignatureSlot::Subgraph)]
          .emplace_back(position, signature);
}

void SignatureList::keepTensors(int32_t sourceSubgraph,
                                TensorList &tensors) const {
  for (auto [position, signature] : originals.lookup(sourceSubgraph))
    for (size_t slot : {SignatureSlot::Inputs, SignatureSlot::Outputs})
      for (Table entry : signature.children(slot))
        tensors.addHidden(
            {sourceSubgraph, entry.scalar<int32_t>(TensorMapSlot::Tensor)});
}

Reference SignatureList::copy(Table original, int32_t subgraph,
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

Reference SignatureList::writeTensorMaps(ValueRange values,
                                         mlir::ArrayAttr attributes,
                                         const TensorList &tensors) {
  SmallVector<Reference> entries;
  for (auto [value, marks] : llvm::zip(
           values, attributes ? attributes.getValue() : ArrayRef<Attribute>()))
    if (StringRef name = tfl::signatureName(cast<mlir::DictionaryAttr>(marks));
        !name.empty())
      entries.push_back(
          TableEdit(builder, tensorMapSchema)
              .setString(TensorMapSlot::Name, name)
              .setScalar(TensorMapSlot::Tensor, tensors.indexOf(value))
              .finish());
  return builder.addTables(entries);
}

void SignatureList::add(FuncOp function, int32_t subgraph,
                        const TensorList &tensors) {
  if (std::optional<int32_t> from =
          source ? subgraphOf(function) : std::nullopt) {
    for (auto [position, original] : originals.lookup(*from))
      signatures.emplace_back(position, copy(original, subgraph, tensors));
    return;
  }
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

void SignatureList::finish(TableEdit &model) {
  llvm::stable_sort(signatures, llvm::less_first());
  if (signatures.empty())
    model.clear(ModelSlot::Signatures);
  else
    model.setReference(ModelSlot::Signatures,
                       builder.addTables(llvm::to_vector(
                           llvm::make_second_range(signatures))));
}

} // namespace tac::tflite
