// What users ask of a plan, from flags, a JSON file or code.
#pragma once

#include "tac/dialect/InputShapes.h"

#include <map>

namespace tac {

struct Constraints {
  struct OpRule {
    enum Kind : uint8_t { Pin, Forbid } kind;
    std::string device;
    /// An op type as configs name it ("CONV_2D"), indices ("7", "3-9", or
    /// "2:3-9" in subgraph 2), or "name:REGEX" for the names of its results.
    std::string ops;
  };
  /// In each subgraph.
  struct Limits {
    std::optional<unsigned> maxPartitions;
    std::optional<uint64_t> maxWeightBytes;
  };

  std::vector<OpRule> rules;
  /// By the device's name.
  std::map<std::string, Limits> limits;
  std::vector<InputShape> inputShapes;
  /// The device on which an input arrives or an output is wanted, by its name.
  std::map<std::string, std::string> resident;
  /// Start-up cost is spread over this many runs; it is left out if absent.
  std::optional<uint64_t> expectedRuns;
  /// How often every loop is taken to run, whatever its counter says.
  std::optional<uint64_t> tripCount;

  /// Adds those of a JSON file (docs/command-line.md).
  Error addFile(StringRef path);

  /// Adds one as the command line spells it: `flag` is "pin", "forbid",
  /// "max-partitions", "max-weight-bytes", "input-shape" or "resident".
  Error addFlag(StringRef flag, StringRef value);
};

} // namespace tac
