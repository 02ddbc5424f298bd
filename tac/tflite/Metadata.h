// The metadata entries of a model that is being written.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/tflite/FileLayout.h"
#include "tac/tflite/Writer.h"

namespace tac::tflite {

/// The entry that holds the plan.
constexpr StringLiteral planMetadataName = "tac.plan";
/// TFLite Micro's arena offsets, which hold for one op order and tensor list.
constexpr StringLiteral memoryPlanName = "OfflineMemoryAllocation";

/// On a module from text: what TensorFlow calls a model's description and
/// metadata, and the ZIP that followed the model with the offset that it had.
constexpr StringLiteral descriptionAttr = "tfl.description";
constexpr StringLiteral metadataAttr = "tfl.metadata";
constexpr StringLiteral appendixAttr = "tfl.appended_files";

/// The ops of each subgraph, in the order in which they are written.
using OpOrder = std::vector<std::vector<Operation *>>;

/// Sets the metadata of `model`: entries that refer to ops are brought up to
/// date, or dropped with a note. `unchanged` says that the source's ops and
/// tensors all keep their numbers. No buffer may be added afterwards.
void writeMetadata(ModuleOp module, const Source *source, const OpOrder &order,
                   bool unchanged, const WriteOptions &options,
                   FileLayout &layout, TableEdit &model,
                   std::vector<std::string> &notes);

} // namespace tac::tflite
