// The ops of a .tflite file, ready to be matched with measured times.
#pragma once

#include "tac/cost_models/fit/Measurements.h"
#include "tac/cost_models/fit/OpProfile.h"

#include <map>

namespace tac {

/// Each query fails with the reason why the time cannot be used.
class ModelOps {
public:
  static Expected<ModelOps> read(StringRef path);

  Expected<OpWork> find(int64_t subgraph, int64_t index) const;
  Expected<OpWork> find(const ProfileRow &row) const;
  /// One run of the first subgraph, without its time and family.
  Expected<ModelSample> wholeRun() const;

private:
  struct Op {
    OpWork work;
    /// As a profile prints them.
    std::string type;
    std::string output;
    bool unpacksWeights;
    /// Its time includes that of other subgraphs.
    bool hasBody;
  };
  using Position = std::pair<int64_t, int64_t>;

  std::map<Position, Op> ops;
  uint64_t inputBytes = 0;
  uint64_t outputBytes = 0;
};

} // namespace tac
