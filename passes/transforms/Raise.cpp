#include "tac/passes/transforms/Raise.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/planning/Dataflow.h"
#include "tac/passes/transforms/TacPass.h"
#include "tac/solver/Clustering.h"

#include "llvm/ADT/MapVector.h"

namespace tac {
namespace {

using Cluster = SmallVector<Operation *>;

constexpr StringLiteral liftedAttrs[] = {fingerprintAttr,
                                         "tac.delegate_compiler_version"};

bool isOnHost(Operation *op) { return tagOf(op, deviceAttr) == hostName; }

/// The commonest among the ops, and of those the first.
StringRef commonType(ArrayRef<Operation *> ops) {
  llvm::SmallMapVector<StringRef, size_t, 4> counts;
  for (Operation *op : ops)
    if (StringRef type = tagOf(op, inferenceTypeAttr); !type.empty())
      counts[type] += !tfl::isWeightUnpacking(op);
  return counts.empty() ? nameOf(InferenceType::Float)
                        : llvm::max_element(counts, llvm::less_second())->first;
}

/// Gives the function its own copy of a constant, unpacking and all.
Value copyConstant(Value value, OpBuilder &builder) {
  Operation *op = value.getDefiningOp();
  SmallVector<Value, 1> operands;
  for (Value operand : op->getOperands())
    operands.push_back(copyConstant(operand, builder));
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  return copy->getResult(0);
}

class Raiser {
public:
  Raiser(ModuleOp module, const RaiseOptions &options, bool planned)
      : module(module), symbols(module), options(options), planned(planned) {
    for (FuncOp function : module.getOps<FuncOp>())
      takenInterfaces.insert(tagOf(function, interfaceNameAttr));
  }

  void run() {
    for (FuncOp function : functionsIn(module))
      if (!function->hasAttr(interfaceNameAttr))
        for (Block &block : function.getBody())
          raiseBlock(block, options.skipCpuOps);
  }

private:
  /// Null for an op that stays where it is.
  Attribute keyOf(Operation *op, bool skipCpuOps) const {
    StringRef device = tagOf(op, deviceAttr);
    if (device.empty() || (skipCpuOps && device == hostName) ||
        op->getDiscardableAttr(interfaceNameAttr))
      return nullptr;
    if (planned)
      return op->getDiscardableAttr(partitionAttr);
    mlir::Builder builder(op);
    SmallVector<Attribute, 3> parts = {op->getDiscardableAttr(deviceAttr)};
    if (!options.ignoreInferenceType)
      parts.push_back(builder.getStringAttr(tagOf(op, inferenceTypeAttr)));
    if (Attribute fingerprint = op->getDiscardableAttr(fingerprintAttr))
      parts.push_back(fingerprint);
    return builder.getArrayAttr(parts);
  }

  /// Puts the ops of each cluster next to one another, and returns those that
  /// are to be raised.
  std::vector<Cluster> gather(Block &block, bool skipCpuOps) const {
    Dataflow flow(block, [&](Operation *op) {
      return !tfl::isConstantOp(op) && op != &block.back();
    });
    std::vector<std::optional<unsigned>> producers(flow.tensors.size());
    std::vector<SmallVector<unsigned>> predecessors;
    std::vector<unsigned> keys;
    llvm::DenseMap<Attribute, unsigned> numbers = {{Attribute(), 0}};
    for (auto [position, node] : llvm::enumerate(flow.problem.ops)) {
      auto &before =
          predecessors.emplace_back(node.after.begin(), node.after.end());
      for (unsigned input : node.inputs)
        if (producers[input])
          before.push_back(*producers[input]);
      for (unsigned output : node.outputs)
        producers[output] = position;
      keys.push_back(numbers
                         .try_emplace(keyOf(flow.ops[position], skipCpuOps),
                                      numbers.size())
                         .first->second);
    }
    if (numbers.size() == 1)
      return {};

    std::vector<Cluster> clusters;
    Cluster order;
    for (const auto &members : solver::clusterByKey(predecessors, keys)) {
      Cluster ops =
          llvm::map_to_vector(members, [&](unsigned i) { return flow.ops[i]; });
      order.append(ops);
      if (keys[members.front()] != 0)
        clusters.push_back(std::move(ops));
    }
    reorder(block, order);
    return clusters;
  }

  void raiseBlock(Block &block, bool skipCpuOps) {
    if (block.empty())
      return;
    Cluster nesting;
    for (Operation &op : block)
      if (op.getNumRegions() &&
          !op.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>() &&
          (isOnHost(&op) || tagOf(&op, deviceAttr).empty()))
        nesting.push_back(&op);

    std::vector<Cluster> clusters = gather(block, skipCpuOps);
    // TensorFlow numbers the accelerators' functions first.
    if (!planned)
      std::ranges::stable_partition(
          clusters, [](const Cluster &ops) { return !isOnHost(ops.front()); });
    for (const Cluster &ops : clusters)
      outline(ops);
    if (planned)
      return eraseUnusedConstants(block);
    // The CPU is already running whatever is inside one of its ops.
    for (Operation *op : nesting)
      for (mlir::Region &region : op->getRegions())
        for (Block &inner : region)
          raiseBlock(inner, /*skipCpuOps=*/true);
  }

  static void eraseUnusedConstants(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block)))
      if (tfl::isConstantOp(&op) && op.use_empty())
        op.erase();
  }

  std::string freshInterface(StringRef device, StringRef type) {
    std::string name;
    do
      name = "func_" + std::to_string(nextNumber++);
    while (takenInterfaces.contains(name) ||
           symbols.lookup(raisedName(name, device, type)));
    return name;
  }

  /// Makes the values that the ops take from outside into arguments, except for
  /// a plan's constants, and returns them.
  SmallVector<Value> captureInputs(ArrayRef<Operation *> ops,
                                   Block &body) const {
    llvm::DenseMap<Value, Value> inside;
    SmallVector<Value> inputs;
    OpBuilder builder(module->getContext());
    for (Operation *op : ops) {
      builder.setInsertionPoint(op);
      for (Value input : inputsOf(op)) {
        if (input.getParentBlock() == &body || inside.contains(input))
          continue;
        if (planned && tfl::isConstant(input) && input.getDefiningOp()) {
          inside[input] = copyConstant(input, builder);
          continue;
        }
        inside[input] = body.addArgument(input.getType(), input.getLoc());
        inputs.push_back(input);
      }
    }
    body.walk([&](Operation *op) {
      for (mlir::OpOperand &use : op->getOpOperands())
        if (Value replacement = inside.lookup(use.get()))
          use.set(replacement);
    });
    return inputs;
  }

  void outline(ArrayRef<Operation *> ops) {
    Operation *first = ops.front();
    StringRef device = tagOf(first, deviceAttr), type = commonType(ops);
    std::string interface = freshInterface(device, type);
    OpBuilder outside(ops.back()->getNextNode());
    NamedAttribute tags[] = {
        {deviceAttr, outside.getStringAttr(device)},
        {inferenceTypeAttr, outside.getStringAttr(type)},
        {interfaceNameAttr, outside.getStringAttr(interface)}};
    Location location = outside.getUnknownLoc();
    auto function =
        FuncOp::create(location, raisedName(interface, device, type),
                       outside.getFunctionType({}, {}), tags);
    function.setPrivate();
    symbols.insert(function);
    if (auto cost = first->getAttrOfType<mlir::FloatAttr>(partitionCostAttr))
      function->setAttr(costAttr,
                        outside.getF32FloatAttr(cost.getValueAsDouble()));

    Block &body = *function.addEntryBlock();
    for (Operation *op : ops) {
      op->moveBefore(&body, body.end());
      for (StringRef name : liftedAttrs)
        if (Attribute value = op->getDiscardableAttr(name);
            value && !function->hasAttr(name))
          function->setAttr(name, value);
    }
    SmallVector<Value> inputs = captureInputs(ops, body), outputs;
    auto leaves = [&](mlir::OpOperand &use) {
      // Later partitions of a plan unpack weights for themselves.
      return !function->isProperAncestor(use.getOwner()) &&
             !(planned && tfl::isConstant(use.get()) &&
               partitionOf(use.getOwner()));
    };
    for (Operation *op : ops)
      for (Value result : op->getResults())
        if (llvm::any_of(result.getUses(), leaves))
          outputs.push_back(result);
    function.setType(outside.getFunctionType(body.getArgumentTypes(),
                                             ValueRange(outputs).getTypes()));
    auto call = CallOp::create(outside, location, function, inputs);
    call->setDiscardableAttrs(tags);
    for (auto [output, result] : llvm::zip(outputs, call.getResults()))
      output.replaceUsesWithIf(result, leaves);
    OpBuilder inside = OpBuilder::atBlockEnd(&body);
    ReturnOp::create(inside, location, outputs);
    for (Operation &op : body)
      if (op.removeDiscardableAttr(partitionAttr))
        op.removeDiscardableAttr(partitionCostAttr);
  }

  ModuleOp module;
  mlir::SymbolTable symbols;
  RaiseOptions options;
  bool planned;
  llvm::DenseSet<StringRef> takenInterfaces;
  unsigned nextNumber = 0;
};

struct RaisePass : TacPass<RaisePass, ModuleOp> {
  static constexpr StringLiteral flag = "tfl-raise-target-subgraphs";
  static constexpr StringLiteral summary =
      "Raise ops of one device and inference type into functions";

  RaisePass() = default;
  RaisePass(const RaisePass &other) : TacPass(other) {}

  Error run(ModuleOp module) {
    raiseTargetSubgraphs(module, {skipCpuOps, ignoreInferenceType});
    return Error::success();
  }

  Option<bool> skipCpuOps{*this, "skip-raise-cpu-ops",
                          llvm::cl::desc("Leave the CPU's ops where they are")};
  Option<bool> ignoreInferenceType{*this, "ignore-inference-type",
                                   llvm::cl::desc("Group by device alone")};
};

} // namespace

std::string raisedName(StringRef interface, StringRef device, StringRef type) {
  return (interface + "_" + device + "_" + type).str();
}

void raiseTargetSubgraphs(ModuleOp module, const RaiseOptions &options) {
  Raiser(module, options, /*planned=*/false).run();
}

void raisePlannedPartitions(ModuleOp module) {
  if (module->hasAttr(profileAttr))
    Raiser(module, {}, /*planned=*/true).run();
}

std::unique_ptr<mlir::Pass> createRaiseTargetSubgraphsPass() {
  return std::make_unique<RaisePass>();
}

} // namespace tac
