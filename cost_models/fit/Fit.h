// From files of measured times to a hardware config: all that tac-fit does.
#pragma once

#include "tac/support/Json.h"

namespace tac {

struct FitOptions {
  /// The device of rows that name no processor, and of op profiles.
  std::string device = "CPU";
  /// Keeps only the rows whose cell in each column is this value, or blank.
  std::vector<std::pair<std::string, std::string>> where;
  /// The profile that supplies support rules and whatever was not measured.
  std::string extends;
  std::string credit;
  /// Lists each measured op in the config, where it beats the formula.
  bool keepMeasured = true;
};

struct FitResult {
  /// JSON text.
  std::string config;
  /// What was fitted and how well, for people to read.
  std::string summary;
  /// Rows that could not be used, and doubts, each with its file and line.
  std::vector<std::string> warnings;
};

/// `paths` are tables of times, and .tflite files each followed by its op
/// profiles (docs/costs.md). Fails if no row can be used.
Expected<FitResult> fitConfig(ArrayRef<std::string> paths,
                              const FitOptions &options = {});

} // namespace tac
