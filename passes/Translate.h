// Partitioning as TensorFlow's tac-translate offers it.
#pragma once

#include "tac/passes/Model.h"
#include "tac/passes/Options.h"

namespace tac {

struct TranslateOptions {
  Format format = Format::Tflite;
  /// If off, MLIR output has a function for each partition on every device that
  /// could run it.
  bool inlineSubgraphs = true;
  /// Uses TensorFlow's stages, which may run quantised ops in float and so
  /// change results, in place of the search for the cheapest plan.
  bool floatView = false;
  bool runtimeMetadata = false;
};

struct Translation {
  std::string model;
  /// Empty unless it was asked for.
  std::string runtimeMetadata;
  std::vector<std::string> notes;
};

Expected<Translation> translate(Model &model, const Options &options,
                                const TranslateOptions &how);

} // namespace tac
