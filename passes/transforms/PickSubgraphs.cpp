// Choosing among raised functions is the placement problem again: the ops are
// calls, and each pair of a device and an inference type is a device.

#include "tac/dialect/Constants.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/planning/Dataflow.h"
#include "tac/passes/planning/OpPricer.h"
#include "tac/passes/transforms/Costs.h"
#include "tac/passes/transforms/TacPass.h"

#include "llvm/ADT/StringMap.h"

namespace tac {
namespace {

/// Enough to prove the choice on real models, and still an end on any input.
constexpr double effort = 1000;

struct Place {
  unsigned device;
  StringRef type;
  bool operator==(const Place &) const = default;
};

struct Candidate {
  FuncOp function;
  unsigned place;
  double cost;
};

class Picker {
public:
  explicit Picker(const Target &target) : target(target) {}

  Error collect(ModuleOp module) {
    for (FuncOp function : module.getOps<FuncOp>()) {
      StringRef interface = tagOf(function, interfaceNameAttr);
      if (interface.empty() || function.isExternal())
        continue;
      TAC_ASSIGN(unsigned device, taggedDevice(function, target));
      auto stated = function->getAttrOfType<mlir::FloatAttr>(costAttr);
      double cost = stated ? stated.getValueAsDouble()
                           : functionCost(function, target.hardware(device));
      if (!std::isfinite(cost) || cost < 0)
        return makeError("the tac.cost of '{0}' is negative or not finite",
                         function.getSymName());
      candidates[interface].push_back(
          {function, placeOf({device, tagOf(function, inferenceTypeAttr)}),
           cost});
    }
    host = placeOf({target.profile.host, ""});
    return Error::success();
  }

  Error pick(Block &block) {
    Dataflow flow(block, [&](Operation *op) {
      return !tfl::isConstantOp(op) && op != &block.back();
    });
    auto parent = block.getParent()->getParentOfType<FuncOp>();
    priceTransfers(flow, Shapes(parent));
    if (target.profile.freeModelIo && block.getParentOp() == parent)
      flow.makeBoundaryFree(block);
    for (auto [op, node] : llvm::zip(flow.ops, flow.problem.ops))
      for (unsigned place = 0; place < places.size(); ++place)
        node.cost.push_back(costOf(op, place));

    TAC_ASSIGN(solver::Solution solution,
               solver::solve(flow.problem, {.effort = effort}));
    if (!solution.isOptimal())
      mlir::emitWarning(parent.getLoc())
          << "the search was cut short at a cost of " << solution.cost
          << "; no choice costs less than " << solution.lowerBound;
    SmallVector<Operation *> order;
    for (const solver::Partition &partition : solution.placement)
      for (unsigned position : partition.ops) {
        order.push_back(flow.ops[position]);
        if (const Candidate *chosen = cheapest(order.back(), partition.device))
          retarget(cast<CallOp>(order.back()), chosen->function);
      }
    reorder(block, order);
    return Error::success();
  }

private:
  unsigned placeOf(Place place) {
    if (!llvm::is_contained(places, place))
      places.push_back(place);
    return llvm::find(places, place) - places.begin();
  }

  void priceTransfers(Dataflow &flow, const Shapes &shapes) const {
    flow.problem.host = host;
    for (auto [device, type] : places) {
      flow.problem.devices.push_back(
          {target.profile.devices[device].name, launchCost(target, device)});
      for (auto [value, tensor] :
           llvm::zip(flow.tensors, flow.problem.tensors)) {
        Transfer transfer = transferOf(value, shapes);
        transfer.floatView = type == nameOf(InferenceType::Float);
        tensor.upload.push_back(target.hardware(device).uploadCost(transfer));
        tensor.download.push_back(
            target.hardware(device).downloadCost(transfer));
      }
    }
  }

  const Candidate *cheapest(Operation *op, unsigned place) const {
    auto call = dyn_cast<CallOp>(op);
    auto found = candidates.find(tagOf(op, interfaceNameAttr));
    if (!call || found == candidates.end())
      return nullptr;
    const Candidate *best = nullptr;
    for (const Candidate &candidate : found->second)
      if (candidate.place == place &&
          FuncOp(candidate.function).getFunctionType() ==
              call.getCalleeType() &&
          (!best || candidate.cost < best->cost))
        best = &candidate;
    return best;
  }

  /// An op that offers no choice stays on the host, where it costs the same in
  /// every plan.
  double costOf(Operation *op, unsigned place) const {
    if (const Candidate *candidate = cheapest(op, place))
      return candidate->cost;
    bool hasChoice = llvm::any_of(llvm::seq<unsigned>(places.size()),
                                  [&](unsigned p) { return cheapest(op, p); });
    return place == host && !hasChoice ? 0 : solver::unsupported;
  }

  static void retarget(CallOp call, FuncOp function) {
    call.setCallee(function.getSymName());
    for (StringRef name : {deviceAttr, inferenceTypeAttr})
      if (Attribute value = function->getDiscardableAttr(name))
        call->setDiscardableAttr(name, value);
  }

  const Target &target;
  llvm::StringMap<SmallVector<Candidate, 4>> candidates;
  SmallVector<Place> places;
  unsigned host = 0;
};

struct PickSubgraphsPass : TacPass<PickSubgraphsPass, ModuleOp> {
  static constexpr StringLiteral flag = "tfl-pick-subgraphs";
  static constexpr StringLiteral summary =
      "Point each call at the function of its interface that makes the whole "
      "cheapest";
  using TacPass::TacPass;

  Error run(ModuleOp module) {
    TAC_ASSIGN(auto target, loadWholeTarget(environment));
    Picker picker(*target);
    TAC_TRY(picker.collect(module));
    llvm::SetVector<Block *> blocks;
    for (FuncOp function : module.getOps<FuncOp>())
      function.walk([&](CallOp call) {
        if (call->getDiscardableAttr(interfaceNameAttr))
          blocks.insert(call->getBlock());
      });
    for (Block *block : blocks)
      TAC_TRY(picker.pick(*block));
    return Error::success();
  }
};

} // namespace

std::unique_ptr<mlir::Pass>
createPickSubgraphsPass(PassEnvironment environment) {
  return std::make_unique<PickSubgraphsPass>(std::move(environment));
}

} // namespace tac
