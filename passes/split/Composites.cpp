#include "tac/passes/split/Composites.h"

#include "tac/dialect/Constants.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/split/Pieces.h"

#include "llvm/ADT/StringExtras.h"
#include <flatbuffers/flexbuffers.h>

namespace tac {
namespace {

Attribute emptyFlexbufferMap(MLIRContext *context) {
  flexbuffers::Builder out;
  out.EndMap(out.StartMap());
  out.Finish();
  return tfl::ConstBytesAttr::get(context, llvm::toStringRef(out.GetBuffer()));
}

/// Values that follow from shapes and constants alone. LiteRT computes them
/// once, while it prepares a subgraph, and loses them if they are a composite's
/// results.
llvm::DenseSet<Value> foldedValues(FuncOp function) {
  llvm::DenseSet<Value> folded;
  for (Operation &op : function.front()) {
    tfl::OpKind kind = tfl::kindOf(&op);
    if (kind == tfl::OpKind::Shape || kind == tfl::OpKind::Rank ||
        (!tfl::hasSideEffects(&op) &&
         llvm::all_of(op.getOperands(),
                      [&](Value input) { return folded.contains(input); })))
      folded.insert_range(op.getResults());
  }
  return folded;
}

/// Why LiteRT could not run `body` as a composite; empty if it can.
StringRef obstacleIn(FuncOp body, const Piece &piece, const Shapes &shapes) {
  if (piece.inputs.empty() || piece.outputs.empty())
    return "a composite needs an input and an output";
  for (Operation &op : body.front())
    if (llvm::any_of(op.getOperands(), tfl::isVariable))
      return "a composite does not keep its variable tensors";
  llvm::DenseSet<Value> folded = foldedValues(body);
  if (llvm::any_of(body.front().back().getOperands(),
                   [&](Value result) { return folded.contains(result); }))
    return "a composite loses results that follow from shapes alone";
  if (llvm::any_of(piece.outputs, [&](Value result) {
        return shapes.certainty(result) == Certainty::Guessed;
      }))
    return "the shape of one of its results depends on the data";
  return "";
}

void replaceByComposite(const Piece &piece, StringRef name, FuncOp body) {
  OpBuilder builder(body.getContext());
  builder.setInsertionPointAfter(piece.ops.back());
  Operation *composite = tfl::createOp(
      builder, mlir::NameLoc::get(body.getSymNameAttr()),
      tfl::OpKind::StablehloComposite,
      ValueRange(piece.outputs.getArrayRef()).getTypes(), piece.inputs,
      {{"name", builder.getStringAttr(name)},
       {"decomposition", mlir::FlatSymbolRefAttr::get(body)},
       {"composite_attributes", emptyFlexbufferMap(body.getContext())}});
  tagAsPartOf(piece, composite);
  Block *block = composite->getBlock();
  for (auto [output, result] :
       llvm::zip(piece.outputs, composite->getResults()))
    Value(output).replaceUsesWithIf(result, [&](mlir::OpOperand &use) {
      return composite->isBeforeInBlock(
          block->findAncestorOpInBlock(*use.getOwner()));
    });
  // A handle stays if a partition that is not wrapped uses it.
  for (Operation *op : llvm::reverse(piece.ops))
    if (op->use_empty())
      op->erase();
}

void eraseUnusedWeights(FuncOp function) {
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (op.use_empty() &&
        (tfl::isConstantOp(&op) || tfl::isWeightUnpacking(&op)))
      op.erase();
}

Error markFunction(FuncOp function, StringRef npu, const tflite::Source *source,
                   mlir::SymbolTable &symbols,
                   std::vector<std::string> &notes) {
  TAC_ASSIGN(std::vector<Piece> pieces, findPieces(function, source));
  Shapes shapes(function);
  size_t firstNote = notes.size();
  // Last first, so that a piece's inputs have not been replaced yet.
  for (size_t number = pieces.size(); number-- > 0;) {
    const Piece &piece = pieces[number];
    if (piece.device != npu && piece.device != hostName)
      continue;
    std::string name =
        llvm::formatv("{0}_partition_{1}", function.getSymName(), number);
    mlir::OwningOpRef<FuncOp> body = outlinePiece(piece, name, shapes, source);
    if (StringRef why = obstacleIn(*body, piece, shapes); !why.empty()) {
      notes.push_back(
          llvm::formatv("partition {0} of '{1}', on {2}, is not marked: {3}",
                        number, function.getSymName(), piece.device, why));
      continue;
    }
    body->setPrivate();
    symbols.insert(*body);
    replaceByComposite(piece,
                       piece.device == npu ? "odml.npu_call" : "odml.cpu_call",
                       body.release());
  }
  std::reverse(notes.begin() + firstNote, notes.end());
  eraseUnusedWeights(function);
  return Error::success();
}

} // namespace

Expected<std::vector<std::string>>
markWithComposites(Model &model, const Plan &plan, StringRef npu) {
  std::string device = npu.trim().upper();
  SmallVector<StringRef> others;
  for (const PlannedDevice &planned : plan.devices)
    if (planned.name != hostName)
      others.push_back(planned.name);
  if (!llvm::is_contained(others, device))
    return makeError("the NPU '{0}' is not among the accelerators in use: {1}",
                     npu, others.empty() ? "none" : llvm::join(others, ", "));

  mlir::SymbolTable symbols(model.module());
  std::vector<std::string> notes;
  for (FuncOp function : entryFunctions(model.module()))
    TAC_TRY(markFunction(function, device, model.source(), symbols, notes));
  return notes;
}

} // namespace tac
