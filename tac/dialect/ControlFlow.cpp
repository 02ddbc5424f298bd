#include "tac/dialect/ControlFlow.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Tags.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

namespace tac::tfl {
namespace {

using mlir::Region;

/// Calls that nest can double the ops at each level.
constexpr size_t maxInlinedOps = 2'000'000;

ArrayRef<OptionField> functionFields(Operation *op) {
  return infoOf(op)->options->fields;
}

/// The call, if the region does nothing but make it and yield its results.
CallOp onlyCall(Region &region) {
  Block &block = region.front();
  auto call = dyn_cast<CallOp>(block.front());
  bool alone = call && call->getNextNode() == block.getTerminator() &&
               llvm::equal(call.getResults(), block.back().getOperands());
  return alone ? call : nullptr;
}

/// Moves the region into a new function, with `captures` as further arguments
/// and, for a loop's body, as further results.
FuncOp outlineRegion(Region &region, ArrayRef<Value> captures, bool passesOn,
                     const Twine &name, mlir::SymbolTable &symbols) {
  Block &block = region.front();
  SmallVector<Value> passed;
  for (Value capture : captures) {
    passed.push_back(block.addArgument(capture.getType(), capture.getLoc()));
    mlir::replaceAllUsesInRegionWith(capture, passed.back(), region);
  }
  Operation *yield = block.getTerminator();
  SmallVector<Value> results(yield->getOperands());
  if (passesOn)
    results.append(passed);
  OpBuilder builder(yield);
  ReturnOp::create(builder, yield->getLoc(), results);
  yield->erase();

  auto function =
      FuncOp::create(region.getLoc(), name.str(),
                     builder.getFunctionType(block.getArgumentTypes(),
                                             ValueRange(results).getTypes()));
  function.setPrivate();
  function.getBody().takeBody(region);
  symbols.insert(function);
  return function;
}

/// Constants must stay constants: kernels and devices depend on that.
void sinkConstants(Region &region) {
  llvm::SetVector<Value> captures;
  mlir::getUsedValuesDefinedAbove(region, captures);
  OpBuilder builder = OpBuilder::atBlockBegin(&region.front());
  for (Value capture : captures)
    if (isConstant(capture) && capture.getDefiningOp() &&
        isConstantOp(capture.getDefiningOp()))
      mlir::replaceAllUsesInRegionWith(
          capture, builder.clone(*capture.getDefiningOp())->getResult(0),
          region);
}

void flattenRegions(Operation *op, mlir::SymbolTable &symbols) {
  bool loops = isLoop(op);
  SmallVector<Value> operands(op->getOperands());
  SmallVector<Type> types(op->getResultTypes());
  mlir::NamedAttrList options(optionsOf(op));

  CallOp calls[] = {onlyCall(op->getRegion(0)), onlyCall(op->getRegion(1))};
  auto forwards = [&](CallOp call) {
    return loops ? llvm::equal(call.getOperands(),
                               call->getBlock()->getArguments())
                 : llvm::equal(call.getOperands(), calls[0].getOperands());
  };
  bool direct = calls[0] && calls[1] && llvm::all_of(calls, forwards);
  llvm::SetVector<Value> captures;
  if (!direct) {
    llvm::for_each(op->getRegions(), sinkConstants);
    mlir::getUsedValuesDefinedAbove(op->getRegions(), captures);
  } else if (!loops) {
    llvm::append_range(operands, calls[0].getOperands());
  }
  llvm::append_range(operands, captures);
  if (loops)
    llvm::append_range(types, ValueRange(captures.getArrayRef()).getTypes());

  StringRef parent = op->getParentOfType<FuncOp>().getSymName();
  for (auto [i, field] : llvm::enumerate(functionFields(op)))
    options.set(field.name, direct
                                ? calls[i].getCalleeAttr()
                                : mlir::FlatSymbolRefAttr::get(outlineRegion(
                                      op->getRegion(i), captures.getArrayRef(),
                                      loops && i == 1,
                                      parent + "_" + field.name, symbols)));
  OpBuilder builder(op);
  Operation *flat = createOp(builder, op->getLoc(), kindOf(op), types, operands,
                             options, originOf(op));
  flat->setDiscardableAttrs(op->getRawDictionaryAttrs());
  op->replaceAllUsesWith(flat->getResults().take_front(op->getNumResults()));
  op->erase();
}

/// Chaining the wrapped ops in their present order keeps every control edge.
void unwrapControlNode(Operation *node) {
  Block &body = node->getRegion(0).front();
  for (Operation &op : llvm::make_early_inc_range(body.without_terminator())) {
    op.moveBefore(node);
    if (!isConstantOp(&op))
      op.setDiscardableAttr(orderedAttr, mlir::UnitAttr::get(op.getContext()));
  }
  for (auto [result, yielded] :
       llvm::zip(node->getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(yielded);
}

void addRegions(Operation *op, mlir::SymbolTable &symbols) {
  bool loops = isLoop(op);
  ValueRange passed = op->getOperands().drop_front(loops ? 0 : 1);
  SmallVector<FuncOp, 2> callees;
  for (StringAttr name : calleesOf(op))
    callees.push_back(symbols.lookup<FuncOp>(name));
  for (auto [i, callee] : llvm::enumerate(callees))
    if (!callee || !llvm::equal(callee.getArgumentTypes(), passed.getTypes()) ||
        callee.getNumResults() != (loops && i == 0 ? 1 : op->getNumResults()))
      return;

  mlir::OperationState state(op->getLoc(), op->getName());
  state.addOperands(op->getOperands().take_front(loops ? passed.size() : 1));
  state.addTypes(op->getResultTypes());
  state.attributes = op->getAttrDictionary();
  OpBuilder builder(op->getContext());
  for (auto [field, callee] : llvm::zip(functionFields(op), callees)) {
    state.attributes.erase(field.name);
    Block *block = builder.createBlock(state.addRegion());
    if (loops)
      block->addArguments(passed.getTypes(),
                          SmallVector<Location>(passed.size(), op->getLoc()));
    auto call = CallOp::create(builder, op->getLoc(), callee,
                               loops ? block->getArguments() : passed);
    createOp(builder, op->getLoc(), OpKind::Yield, {}, call.getResults());
  }
  builder.setInsertionPoint(op);
  Operation *nested = builder.create(state);
  setOrigin(nested, originOf(op));
  op->replaceAllUsesWith(nested);
  op->erase();
}

bool isLoopOrBranch(Operation *op) {
  return kindOf(op) == OpKind::While || kindOf(op) == OpKind::If;
}

/// The tags that ops need to stay a partition once out of their function.
mlir::NamedAttrList partitionTags(FuncOp raised) {
  mlir::NamedAttrList tags;
  StringRef name = tagOf(raised, interfaceNameAttr);
  if (name.empty())
    return tags;
  mlir::Builder builder(raised.getContext());
  if (Attribute device = raised->getDiscardableAttr(deviceAttr))
    tags.set(deviceAttr, device);
  if (uint16_t number = 0; !name.rsplit('_').second.getAsInteger(10, number))
    tags.set(partitionAttr, builder.getI32IntegerAttr(number));
  if (auto cost = raised->getAttrOfType<mlir::FloatAttr>(costAttr))
    tags.set(partitionCostAttr,
             builder.getF64FloatAttr(cost.getValueAsDouble()));
  return tags;
}

} // namespace

Expected<SmallVector<Operation *>> inlineBody(Operation *call, FuncOp callee) {
  if (!callee.getBody().hasOneBlock() ||
      callee.getNumArguments() != call->getNumOperands() ||
      callee.getBody().front().back().getNumOperands() != call->getNumResults())
    return makeError("{0} does not fit the function '{1}'", describeOp(call),
                     callee.getSymName());
  Block &body = callee.getBody().front();
  mlir::IRMapping mapping;
  mapping.map(body.getArguments(), call->getOperands());
  mlir::NamedAttrList tags = partitionTags(callee);
  OpBuilder builder(call);
  SmallVector<Operation *> ops;
  for (Operation &op : body.without_terminator()) {
    ops.push_back(builder.clone(op, mapping));
    if (!isConstantOp(&op))
      for (NamedAttribute tag : tags)
        ops.back()->setDiscardableAttr(tag.getName(), tag.getValue());
  }
  for (auto [result, returned] :
       llvm::zip(call->getResults(), body.back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call->erase();
  return ops;
}

Error inlineCalls(ModuleOp module,
                  function_ref<bool(Operation *call, FuncOp callee)> select) {
  TAC_ASSIGN(SmallVector<FuncOp> functions, calleesFirst(module));
  mlir::SymbolTable symbols(module);
  llvm::SetVector<FuncOp> inlined;
  llvm::DenseSet<FuncOp> stillCalled;
  size_t inlinedOps = 0;
  for (FuncOp function : functions) {
    SmallVector<std::pair<Operation *, FuncOp>> calls;
    function.getBody().walk([&](Operation *op) {
      SmallVector<StringAttr> names = calleesOf(op);
      for (StringAttr name : names) {
        auto callee = symbols.lookup<FuncOp>(name);
        if (callee && names.size() == 1 && select(op, callee))
          calls.emplace_back(op, callee);
        else
          stillCalled.insert(callee);
      }
    });
    for (auto [call, callee] : calls) {
      TAC_ASSIGN(SmallVector<Operation *> ops, inlineBody(call, callee));
      inlined.insert(callee);
      inlinedOps += ops.size();
      if (inlinedOps > maxInlinedOps)
        return makeError("calls expand to more than {0} ops", maxInlinedOps);
    }
  }
  // Alternatives of a raised function that were not picked go with it.
  for (FuncOp function : functions)
    if (function.isPrivate() && !stillCalled.contains(function) &&
        (inlined.contains(function) ||
         (!inlined.empty() && function->hasAttr(interfaceNameAttr))))
      symbols.erase(function);
  return Error::success();
}

Error flattenControlFlow(ModuleOp module) {
  if (llvm::any_of(module.getOps<FuncOp>(),
                   [](FuncOp f) { return f->hasAttr(interfaceNameAttr); }))
    TAC_TRY(inlineCalls(module, [](Operation *call, FuncOp callee) {
      return isa<CallOp>(call) && callee->hasAttr(interfaceNameAttr);
    }));

  // Inner ops come first, so that what is outlined is already flat.
  SmallVector<Operation *> nested, controlNodes;
  for (FuncOp function : module.getOps<FuncOp>())
    function.getBody().walk([&](Operation *op) {
      if (op->getNumRegions() && isLoopOrBranch(op))
        nested.push_back(op);
      else if (kindOf(op) == OpKind::ControlNode)
        controlNodes.push_back(op);
    });
  for (Operation *node : controlNodes) {
    if (node->getRegion(0).getNumArguments())
      return makeError("{0} has a region with arguments", describeOp(node));
    unwrapControlNode(node);
    node->setOperands({});
  }
  for (Operation *node : controlNodes) {
    if (!node->use_empty())
      return makeError("{0} gives its token to another op", describeOp(node));
    node->erase();
  }
  if (nested.empty())
    return Error::success();
  mlir::SymbolTable symbols(module);
  for (Operation *op : nested)
    flattenRegions(op, symbols);
  return Error::success();
}

void restoreRegions(ModuleOp module) {
  mlir::SymbolTable symbols(module);
  module.walk([&](Operation *op) {
    if (isLoopOrBranch(op) && op->getNumRegions() == 0 && !isOpaque(op))
      addRegions(op, symbols);
  });
}

} // namespace tac::tfl
