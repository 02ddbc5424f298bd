// A partial placement, cut down to what matters for the undecided ops.
#pragma once

#include "tac/solver/Frontier.h"

#include "llvm/ADT/bit.h"

namespace tac::solver {

/// A partition that undecided ops may still join.
struct Stage {
  unsigned device = 0;
  /// The step that opened it, which serves as its name.
  unsigned opener = 0;
  /// Zero unless the device limits them.
  uint64_t weightBytes = 0;
};

/// A place in the sequence of stages. `2k + 1` is in stage `k`, and `2k` is the
/// gap before it, where free devices run ops and new stages are opened.
using Place = uint8_t;

inline bool isGap(Place place) { return place % 2 == 0; }

/// Bit `k` is set if stage `k` holds a value.
using Holders = uint32_t;
/// Set while the stage that produced a tensor, and no other, holds it, and has
/// not paid for its download.
constexpr Holders owesDownload = 1u << 31;
constexpr unsigned maxStages = 31;

inline Holders stagesBefore(unsigned stage) { return (1u << stage) - 1; }
inline Holders stagesFrom(Place place) {
  return ~stagesBefore(place / 2) & ~owesDownload;
}

/// Where an op goes. If the place is a gap and the device is not free, that
/// opens a stage.
struct Move {
  unsigned device = 0;
  Place place = 0;
};

struct State {
  /// In the order in which they run.
  SmallVector<Stage, 3> stages;
  /// By waiting op: the earliest place that it may take.
  SmallVector<Place, 16> earliest;
  /// By value of the frontier.
  SmallVector<Holders, 8> holders;
  /// By device: its partitions so far, if it limits them. Empty if none does.
  SmallVector<unsigned, 4> launches;
  double paid = 0;

  /// The device of the first stage among `some`.
  unsigned deviceOf(Holders some) const {
    return stages[llvm::countr_zero(some)].device;
  }
  /// Equal for states that leave the same choices.
  uint64_t hash() const;
};

/// Before any decision.
State initialState(const Graph &graph);

// Below, "the op" is the one that the frontier has just passed. A `parent` is
// from before that, and any other state is from after it.

/// The moves that need trying for the op. A free device is used in the first
/// gap that it can be, as waiting gains nothing.
void listMoves(const Frontier &frontier, const State &parent,
               SmallVectorImpl<Move> &moves);

/// Makes `child` the result of a move. It may have `maxStages` stages, which a
/// parent may not.
void applyMove(const Frontier &frontier, const State &parent, Move move,
               State &child);

/// Forgets the state's first stage, and so the placements that would use it.
void closeFirstStage(const Frontier &frontier, State &state);

} // namespace tac::solver
