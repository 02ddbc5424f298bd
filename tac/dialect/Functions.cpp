#include "tac/dialect/Functions.h"

namespace tac::tfl {
namespace {

SmallVector<StringRef> entryNames(FuncOp function, StringRef key,
                                  size_t count) {
  SmallVector<StringRef> names;
  if (auto entry =
          function->getAttrOfType<mlir::DictionaryAttr>(entryFunctionAttr))
    if (auto joined = entry.getAs<StringAttr>(key))
      joined.getValue().split(names, ',');
  if (names.size() != count)
    names.clear();
  return names;
}

SmallVector<StringRef> stringsIn(Attribute list) {
  SmallVector<StringRef> strings;
  if (auto items = dyn_cast_or_null<mlir::ArrayAttr>(list))
    for (Attribute item : items)
      if (auto string = dyn_cast<StringAttr>(item))
        strings.push_back(string);
  return strings;
}

void appendSymbols(Attribute attribute, SmallVectorImpl<StringAttr> &names) {
  if (auto symbol = dyn_cast<mlir::FlatSymbolRefAttr>(attribute))
    names.push_back(symbol.getAttr());
  else if (auto list = dyn_cast<mlir::ArrayAttr>(attribute))
    for (Attribute item : list)
      appendSymbols(item, names);
}

} // namespace

SmallVector<StringRef> inputNames(FuncOp function) {
  return entryNames(function, "inputs", function.getNumArguments());
}

SmallVector<StringRef> outputNames(FuncOp function) {
  return entryNames(function, "outputs", function.getNumResults());
}

SmallVector<StringRef> signatureKeys(FuncOp function) {
  return stringsIn(function->getDiscardableAttr(exportedNamesAttr));
}

StringRef signatureName(mlir::DictionaryAttr attributes) {
  SmallVector<StringRef> path =
      stringsIn(attributes ? attributes.get(indexPathAttr) : nullptr);
  return path.empty() ? "" : path.back();
}

bool isInputNamed(FuncOp function, unsigned position, StringRef name) {
  return !name.empty() &&
         (nameOf(function.getArgument(position)) == name ||
          signatureName(function.getArgAttrDict(position)) == name);
}

bool isOutputNamed(FuncOp function, unsigned position, StringRef name) {
  SmallVector<StringRef> names = outputNames(function);
  StringRef tensor = names.empty()
                         ? nameOf(function.front().back().getOperand(position))
                         : names[position];
  return !name.empty() &&
         (tensor == name ||
          signatureName(function.getResultAttrDict(position)) == name);
}

SmallVector<StringAttr> calleesOf(Operation *op) {
  SmallVector<StringAttr> names;
  const OpInfo *info = infoOf(op);
  if (!info) {
    for (auto attributes : {optionsOf(op), op->getRawDictionaryAttrs()})
      for (NamedAttribute attribute : attributes)
        appendSymbols(attribute.getValue(), names);
    return names;
  }
  for (const OptionField &field : info->options->fields) {
    Attribute value =
        field.namesSubgraphs() ? optionsOf(op).get(field.name) : nullptr;
    if (auto name = dyn_cast_or_null<StringAttr>(value))
      names.push_back(name);
    else if (value)
      appendSymbols(value, names);
  }
  return names;
}

bool isLoop(Operation *op) {
  return kindOf(op) == OpKind::While || kindOf(op) == OpKind::StablehloWhile ||
         op->getName().getStringRef() == "tf.While";
}

Expected<SmallVector<FuncOp>> calleesFirst(ModuleOp module) {
  struct Node {
    FuncOp function;
    SmallVector<size_t> callees;
    enum { Unseen, Open, Done } state = Unseen;
  };
  std::vector<Node> nodes;
  llvm::DenseMap<StringAttr, size_t> positions;
  for (FuncOp function : module.getOps<FuncOp>()) {
    positions[function.getSymNameAttr()] = nodes.size();
    nodes.push_back({function});
  }
  for (Node &node : nodes) {
    std::string missing;
    node.function.getBody().walk([&](Operation *op) {
      for (StringAttr name : calleesOf(op)) {
        auto found = positions.find(name);
        // Another dialect's symbols need not be functions.
        if (found != positions.end())
          node.callees.push_back(found->second);
        else if (infoOf(op))
          missing = llvm::formatv("{0} calls '{1}', which is not a function",
                                  describeOp(op), name.getValue());
      }
    });
    if (!missing.empty())
      return makeError("{0}", missing);
  }

  SmallVector<FuncOp> order;
  SmallVector<size_t> stack;
  for (size_t root = 0; root < nodes.size(); ++root) {
    stack.push_back(root);
    while (!stack.empty()) {
      Node &node = nodes[stack.back()];
      if (node.callees.empty()) {
        if (node.state != Node::Done && !node.function.isExternal())
          order.push_back(node.function);
        node.state = Node::Done;
        stack.pop_back();
        continue;
      }
      node.state = Node::Open;
      stack.push_back(node.callees.pop_back_val());
      if (Node &callee = nodes[stack.back()]; callee.state == Node::Open)
        return makeError("subgraph '{0}' is recursive: it calls itself",
                         callee.function.getSymName());
    }
  }
  return order;
}

} // namespace tac::tfl
