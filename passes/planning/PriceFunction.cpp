#include "tac/passes/planning/PriceFunction.h"

#include "tac/cost_models/MeasureWork.h"
#include "tac/dialect/Constants.h"
#include "tac/dialect/Functions.h"
#include "tac/dialect/Types.h"
#include "tac/passes/planning/Dependencies.h"
#include "tac/passes/rewrites/Legalizer.h"

namespace tac {
namespace {

class ProblemBuilder {
public:
  ProblemBuilder(FuncOp function, OpPricer &pricer)
      : function(function), pricer(pricer), target(pricer.context.target),
        plan(result.plan), problem(plan.problem) {}

  Expected<PlannedFunction> build() {
    plan.index = pricer.context.subgraph;
    plan.name = function.getSymName();
    plan.isEntry = pricer.context.isEntry;
    TAC_TRY(addDevices());
    Block &body = function.front();
    for (Operation &op : body)
      if (isPlaceable(&op))
        result.ops.push_back(&op);
    reserve(result.ops.size());

    for (Value argument : body.getArguments())
      if (!tfl::isConstant(argument))
        tensorOf(argument);
    for (Operation *op : result.ops) {
      addOp(op);
      TAC_TRY(priceOp(op));
    }
    for (Value output : body.back().getOperands())
      if (!tfl::isConstant(output))
        problem.tensors[tensorOf(output)].isOutput = true;
    if (plan.isEntry)
      TAC_TRY(priceModelBoundary());
    return std::move(result);
  }

private:
  void reserve(size_t count) {
    positions.reserve(count);
    tensors.reserve(count);
    plan.ops.reserve(count);
    problem.ops.reserve(count);
    problem.tensors.reserve(count + function.getNumArguments());
  }

  Error addDevices() {
    problem.host = target.profile.host;
    for (auto [i, device] : llvm::enumerate(target.profile.devices))
      problem.devices.push_back({device.name, launchCost(target, i)});
    for (const auto &[name, limits] : target.options.constraints.limits) {
      TAC_ASSIGN(unsigned device, target.profile.find(name));
      problem.devices[device].maxPartitions = limits.maxPartitions;
      problem.devices[device].maxWeightBytes = limits.maxWeightBytes;
    }
    return Error::success();
  }

  unsigned tensorOf(Value value) {
    auto [entry, isNew] = tensors.try_emplace(value, problem.tensors.size());
    if (!isNew)
      return entry->second;
    Transfer transfer = transferOf(value, pricer.shapes);
    plan.tensors.push_back({tfl::nameOf(value).str(), transfer.bytes});
    solver::Tensor &tensor = problem.tensors.emplace_back();
    for (unsigned device = 0; device < target.deviceCount(); ++device) {
      bool moves = device != problem.host;
      const Hardware &hardware = target.hardware(device);
      tensor.upload.push_back(moves ? hardware.uploadCost(transfer) : 0);
      tensor.download.push_back(moves ? hardware.downloadCost(transfer) : 0);
    }
    return entry->second;
  }

  unsigned weightOf(Value value) {
    Value packed = tfl::packedWeightsOf(value);
    auto [entry, isNew] =
        weights.try_emplace(packed, problem.weightBytes.size());
    if (isNew)
      problem.weightBytes.push_back(pricer.shapes.bytes(packed));
    return entry->second;
  }

  void addOp(Operation *op) {
    unsigned position = problem.ops.size();
    positions[op] = position;
    solver::Op &node = problem.ops.emplace_back();
    for (Value input : inputsOf(op)) {
      if (isa<mlir::NoneType>(input.getType()))
        continue;
      if (tfl::isConstant(input))
        node.weights.push_back(weightOf(input));
      else
        node.inputs.push_back(tensorOf(input));
    }
    for (Value output : op->getResults())
      node.outputs.push_back(tensorOf(output));
    if (tfl::hasSideEffects(op)) {
      if (lastEffect)
        node.after.push_back(*lastEffect);
      lastEffect = position;
    }
    plan.ops.push_back(
        {indexOf(op, plan.index), op->getName().getStringRef().str(),
         tfl::displayName(op).str(),
         op->getNumResults() ? tfl::nameOf(op->getResult(0)).str() : ""});
  }

  Error priceOp(Operation *op) {
    solver::Op &node = problem.ops.back();
    PlannedOp &record = plan.ops.back();
    record.devices.resize(target.deviceCount());
    OpWork work = measureWork(op, pricer.shapes);
    for (auto [device, there] : llvm::enumerate(record.devices)) {
      there.plainCost = pricer.cost(op, device, work, [&](Operation *producer) {
        auto found = positions.find(producer);
        return found != positions.end() &&
               plan.ops[found->second].devices[device].supported;
      });
      there.refusal = pricer.unsupported(op, device);
      there.supported = !there.refusal;
      double cost = there.supported ? there.plainCost : solver::unsupported;
      if (std::optional<Refusal> byUser = pricer.excluded(op, device)) {
        there.refusal = std::move(byUser);
        cost = solver::unsupported;
      } else if (there.refusal && !target.rewrites[device].empty()) {
        if (auto rewritten = priceRewritten(op, device, pricer)) {
          there.rewrite = std::move(rewritten->names);
          cost = rewritten->cost;
          node.needsRewrite |= 1U << device;
        }
      }
      node.cost.push_back(cost);
    }
    if (*llvm::min_element(node.cost) != solver::unsupported)
      return Error::success();
    std::string reasons;
    for (auto [device, there] : llvm::zip(problem.devices, record.devices))
      reasons += "\n  not on " + device.name + ": " + there.refusal->reason;
    return makeError("{0} can run on no device:{1}", tfl::describeOp(op),
                     reasons);
  }

  /// A tensor that lives on `home` needs no transfer there, and reaches any
  /// other device through the host.
  static void relocate(solver::Prices &way, const solver::Prices &back,
                       unsigned home) {
    for (double &price : way)
      price += back[home];
    way[home] = 0;
  }

  Error priceModelBoundary() {
    auto tensorAt = [&](Value value) {
      return tfl::isConstant(value) ? nullptr
                                    : &problem.tensors[tensorOf(value)];
    };
    ValueRange outputs = function.front().back().getOperands();
    if (target.profile.freeModelIo) {
      for (Value input : function.getArguments())
        if (solver::Tensor *tensor = tensorAt(input))
          llvm::fill(tensor->upload, 0);
      for (Value output : outputs)
        if (solver::Tensor *tensor = tensorAt(output);
            tensor && output.hasOneUse())
          llvm::fill(tensor->download, 0);
    }
    for (const auto &[name, device] : target.options.constraints.resident) {
      TAC_ASSIGN(unsigned home, target.profile.find(device));
      for (auto [i, input] : llvm::enumerate(function.getArguments()))
        if (solver::Tensor *tensor = tensorAt(input);
            tensor && tfl::isInputNamed(function, i, name))
          relocate(tensor->upload, tensor->download, home);
      for (auto [i, output] : llvm::enumerate(outputs))
        if (solver::Tensor *tensor = tensorAt(output);
            tensor && tfl::isOutputNamed(function, i, name)) {
          // Another op may need the tensor on the host all the same.
          double download = tensor->download[home];
          relocate(tensor->download, tensor->upload, home);
          tensor->download[home] = output.hasOneUse() ? 0 : download;
        }
    }
    return Error::success();
  }

  FuncOp function;
  OpPricer &pricer;
  const Target &target;
  PlannedFunction result;
  SubgraphPlan &plan;
  solver::Problem &problem;
  llvm::DenseMap<Operation *, unsigned> positions;
  llvm::DenseMap<Value, unsigned> tensors, weights;
  std::optional<unsigned> lastEffect;
};

} // namespace

Transfer transferOf(Value value, const Shapes &shapes) {
  return {shapes.bytes(value), shapes.elements(value),
          tfl::isQuantized(value.getType())};
}

Expected<PlannedFunction> priceFunction(FuncOp function, OpPricer &pricer) {
  return ProblemBuilder(function, pricer).build();
}

} // namespace tac
