// A planned model as one .tflite file for each partition.
#pragma once

#include "tac/passes/Model.h"
#include "tac/passes/split/Manifest.h"
#include "tac/tflite/EncodedModel.h"

namespace tac {

constexpr StringLiteral partPrefix = "part-", partSuffix = ".tflite";
constexpr StringLiteral metadataFileName = "metadata.bin";

/// Valid while the model that it was made from is.
struct SplitModel {
  Manifest manifest;
  /// One for each of the manifest's files.
  std::vector<tflite::EncodedModel> files;
  /// What the format could not carry.
  std::vector<std::string> notes;
};

/// `model` must have been planned, with `Options::calleesOnHost`, and is left
/// as it is. Partitions that touch resource variables or hash tables become the
/// signatures of one file, because only one interpreter's subgraphs share them.
Expected<SplitModel> splitModel(const Model &model);

} // namespace tac
