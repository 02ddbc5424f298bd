#include "tac/solver/Starts.h"

#include <algorithm>

namespace tac::solver {

void Starts::join(size_t node) {
  const Node &left = nodes[2 * node], &right = nodes[2 * node + 1];
  Score viaRight = left.charge + right.least;
  bool isRight = right.least != unreachable && viaRight < left.least;
  nodes[node] = {left.charge + right.charge, isRight ? viaRight : left.least,
                 isRight ? right.position : left.position};
}

void Starts::updateAbove(size_t start) {
  for (size_t node = (capacity() + start) / 2; node > 0; node /= 2)
    join(node);
}

void Starts::grow() {
  size_t old = capacity();
  nodes.resize(4 * old);
  std::copy_n(nodes.begin() + old, old, nodes.begin() + 2 * old);
  for (size_t node = capacity() - 1; node > 0; --node)
    join(node);
}

void Starts::chargeFrom(unsigned position, Score amount) {
  if (empty() || position > positions.back() || amount == 0)
    return;
  if (position <= positions[numDropped])
    return chargeAll(amount);
  size_t start =
      std::ranges::lower_bound(positions, position) - positions.begin();
  nodes[capacity() + start].charge += amount;
  nodes[capacity() + start].least += amount;
  updateAbove(start);
}

void Starts::append(unsigned position, Score score) {
  if (positions.size() == capacity())
    grow();
  nodes[capacity() + positions.size()] = {0, score - common - nodes[1].charge,
                                          position};
  updateAbove(positions.size());
  positions.push_back(position);
}

void Starts::dropBefore(unsigned position) {
  if (empty())
    return;
  if (position > positions.back()) {
    positions.clear();
    nodes.assign(2, {});
    numDropped = 0;
    return;
  }
  for (; positions[numDropped] < position; ++numDropped) {
    nodes[capacity() + numDropped].least = unreachable;
    updateAbove(numDropped);
  }
}

} // namespace tac::solver
