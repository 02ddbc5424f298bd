// An operator's options table, to and from the attributes of its op.
#pragma once

#include "tac/dialect/Ops.h"
#include "tac/tflite/TableBuilder.h"

namespace tac::tflite {

/// Appends the attributes for the options of the operator `op`. `functions`
/// names each subgraph. Returns false if a value is newer than we know.
Expected<bool> readOptions(const tfl::OpInfo &info, Table op,
                           ArrayRef<StringAttr> functions,
                           SmallVectorImpl<NamedAttribute> &attributes);

using SubgraphIndices = llvm::DenseMap<StringAttr, int32_t>;

/// Sets the options of `edit`, the table for `op`. Those of an op that is
/// unchanged since it was read as `original` are kept as they came.
Error writeOptions(Operation *op, Table original,
                   const SubgraphIndices &subgraphs, TableBuilder &builder,
                   TableEdit &edit);

} // namespace tac::tflite
