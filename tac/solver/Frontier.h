// What the ops that a walk has decided still mean for those that it has not.
#pragma once

#include "tac/solver/Walk.h"

namespace tac::solver {

/// The undecided ops that links reach from decided ones, and the tensors and
/// shared weights that both kinds use. A state has an entry for each of them.
class Frontier {
public:
  struct WaitingOp {
    unsigned step = 0;
    /// Its position in the frontier before the last decision, or `none`.
    unsigned before = none;
    /// Its links from decided ops.
    unsigned firstLink = 0;
    unsigned endLink = 0;
    /// Whether it depends directly on the op that was decided last.
    bool followsLast = false;
    /// Whether nothing undecided can hold it back. Every undecided op that
    /// could join a stage is ready, depends on one that is, or is a source.
    bool isReady = false;
    /// Whether it can run before everything else, on a free device.
    bool isEarly = false;
    /// Whether it is, or depends on, the spine's first undecided op.
    bool followsSpine = false;
  };

  struct Value {
    /// A tensor, or the number of tensors plus a weight.
    unsigned id = 0;
    /// Its position in the frontier before the last decision, or `none`.
    unsigned before = none;
    bool isWeight = false;
    /// Whether the op that was decided last made it or used it.
    bool wasTouched = false;
  };

  /// A tensor or weight that the op that was decided last reads.
  struct Use {
    /// The tensor or the weight.
    unsigned index = 0;
    /// Its position in the frontier before that decision, or `none`.
    unsigned before = none;
  };

  explicit Frontier(const Walk &walk);

  /// Goes back to before the first decision.
  void reset();
  /// Moves past the next step.
  void advance();

  /// Whether the device's partitions cost nothing and have no limits, so that
  /// there is no need to keep track of them.
  bool isFree(unsigned device) const { return freeDevices >> device & 1; }
  /// Whether an undecided op could join any stage, however early.
  bool hasSources() const { return numDecided < sourcesEnd; }
  unsigned positionOfTensor(unsigned tensor) const {
    return positionOf[tensor];
  }
  /// The links that cross the frontier, and its weights.
  unsigned size() const { return numEntries; }
  /// The frontier's size, summed over all steps.
  double area() const;

  const Walk &walk;
  unsigned numDecided = 0;
  std::vector<WaitingOp> ops;
  std::vector<Value> values;
  /// The positions in `ops` of the first undecided op, and of the spine's first
  /// undecided op; or `none`.
  unsigned nextOp = none;
  unsigned spineOp = none;

  /// About the op that was decided last: its former position in `ops`, or
  /// `none`, and what it reads. Weights are left out unless a limit can bind.
  unsigned lastBefore = none;
  SmallVector<Use> tensorsRead, weightsRead;

private:
  void findReadiness();
  void advanceOps(unsigned step);
  void advanceValues(unsigned step);
  void touch(unsigned id, unsigned step);

  uint32_t freeDevices = 0;
  bool tracksWeights = false;
  /// By step: how many decisions make it ready; `none` if it never counts.
  std::vector<unsigned> readyAfter;
  unsigned sourcesEnd = 0;
  unsigned numEntries = 0;
  unsigned numSpineDecided = 0;
  /// By value: the last step that uses it, and its position.
  std::vector<unsigned> lastUse, positionOf;
  /// By step: its position in `ops`, or `none`.
  std::vector<unsigned> positionOfStep;
};

} // namespace tac::solver
