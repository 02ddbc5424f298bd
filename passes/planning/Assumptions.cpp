#include "tac/passes/planning/Assumptions.h"

#include "tac/dialect/Functions.h"
#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"

namespace tac {
namespace {

constexpr size_t maxInputsShown = 3;

std::string describeInput(StringRef name, ArrayRef<int64_t> shape) {
  return llvm::formatv("{0}=[{1:$[,]}]", name,
                       llvm::make_range(shape.begin(), shape.end()));
}

std::string listed(ArrayRef<std::string> items) {
  std::string text = llvm::join(items.take_front(maxInputsShown), ", ");
  if (items.size() > maxInputsShown)
    text += llvm::formatv(" and {0} more", items.size() - maxInputsShown);
  return text;
}

} // namespace

std::vector<std::string> describeAssumptions(ArrayRef<FuncOp> functions,
                                             ArrayRef<FuncOp> entries,
                                             const LoopTrips &trips,
                                             const Constraints &constraints) {
  std::vector<std::string> sentences, given, stored;
  for (const InputShape &input : constraints.inputShapes)
    given.push_back(describeInput(input.input, input.shape));
  size_t guessed = 0;
  for (FuncOp function : entries) {
    Shapes shapes(function);
    for (mlir::BlockArgument input : function.getArguments()) {
      if (isStatic(input.getType()))
        continue;
      StringRef name = tfl::nameOf(input);
      stored.push_back(describeInput(
          name.empty() ? "input " + std::to_string(input.getArgNumber()) : name,
          shapes.of(input)));
    }
    for (Operation &op : function.getOps())
      for (Value result : op.getResults())
        guessed += !isStatic(result.getType()) &&
                   shapes.certainty(result) == Certainty::Guessed;
  }
  if (!given.empty())
    sentences.push_back("Inputs have the shapes that you gave: " +
                        listed(given));
  if (!stored.empty())
    sentences.push_back("Dynamic inputs are priced at their stored shapes, "
                        "which --input-shape replaces: " +
                        listed(stored));
  if (guessed)
    sentences.push_back("Sizes known only at run time are estimates, for " +
                        counted(guessed, "tensor"));

  if (std::string sentence = trips.assumption(); !sentence.empty())
    sentences.push_back(std::move(sentence));
  auto branches = [](FuncOp function) {
    return llvm::any_of(function.getOps(), [](Operation &op) {
      return !tfl::isLoop(&op) && tfl::calleesOf(&op).size() > 1;
    });
  };
  if (functions.size() > 1 && llvm::any_of(functions, branches))
    sentences.emplace_back("A branch is priced at its dearer side");
  if (constraints.expectedRuns)
    sentences.push_back("Start-up cost is spread over " +
                        counted(*constraints.expectedRuns, "run"));
  return sentences;
}

} // namespace tac
