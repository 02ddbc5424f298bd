// The range-add, range-minimum tree behind the choice of cut points.
#pragma once

#include <cstddef>
#include <vector>

namespace tac::solver {

using Score = __int128;
constexpr Score unreachable = Score(1) << 126;

/// Scores of the positions where an open partition may have started. It gives
/// the cheapest while charges are added to all starts from some position on.
/// Each change takes amortised logarithmic time.
class Starts {
public:
  bool empty() const { return numDropped == positions.size(); }
  Score leastScore() const { return nodes[1].least + common; }
  /// The earliest of those with the least score.
  unsigned cheapest() const { return nodes[1].position; }

  void chargeAll(Score amount) { common += amount; }
  void chargeFrom(unsigned position, Score amount);

  /// `position` must be later than every earlier one.
  void append(unsigned position, Score score);
  void dropBefore(unsigned position);

private:
  /// The sum of the charges that begin in a range of starts, and the least
  /// score there without the charges that begin before it.
  struct Node {
    Score charge = 0;
    Score least = unreachable;
    unsigned position = 0;
  };

  size_t capacity() const { return nodes.size() / 2; }
  void join(size_t node);
  void updateAbove(size_t start);
  void grow();

  /// By start.
  std::vector<unsigned> positions;
  /// A binary heap whose leaves are the starts.
  std::vector<Node> nodes = std::vector<Node>(2);
  Score common = 0;
  size_t numDropped = 0;
};

} // namespace tac::solver
