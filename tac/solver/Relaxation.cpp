#include "tac/solver/Relaxation.h"

namespace tac::solver {
namespace {

/// By the device at one end of a link: the least that the other end can cost,
/// where a change of device pays `here` and `there`.
void sendAcross(const double *costs, const double *there, const double *here,
                unsigned numDevices, double *message) {
  double change = unsupported;
  for (unsigned device = 0; device < numDevices; ++device)
    change = std::min(change, costs[device] + there[device]);
  for (unsigned device = 0; device < numDevices; ++device)
    message[device] = std::min(costs[device], change + here[device]);
}

/// A link's share of a belief, without what the link itself put into it.
void takeShare(const double *belief, double share, const double *received,
               unsigned numDevices, double *result) {
  for (unsigned device = 0; device < numDevices; ++device)
    result[device] = belief[device] == unsupported
                         ? unsupported
                         : share * belief[device] - received[device];
}

} // namespace

Relaxation::Relaxation(const Walk &walk, Launches charged)
    : walk(walk), numDevices(walk.graph.numDevices),
      strengths(walk.links.size()), forward(walk.links.size() * numDevices),
      backward(forward.size()), outlooks(forward.size()),
      rests(walk.size() + 1) {
  if (charged == Launches::OnSpine)
    for (unsigned device = 0; device < numDevices; ++device)
      launches[device] = walk.launch(device);
  Belief enter;
  for (auto [link, strength] : llvm::enumerate(strengths)) {
    entryPrices(link, enter);
    // Never zero, so that the shares of a belief are always defined.
    strength = std::numeric_limits<float>::min();
    for (unsigned device = 0; device < numDevices; ++device)
      strength += walk.leave(link)[device] + enter[device];
  }
  passBack();
}

void Relaxation::entryPrices(unsigned link, Belief &prices) const {
  double numLaunches = walk.links[link].isSpine;
  for (unsigned device = 0; device < numDevices; ++device)
    prices[device] = walk.enter(link)[device] + numLaunches * launches[device];
}

void Relaxation::lookAhead(unsigned step, Belief &belief) const {
  double numLaunches = walk.order[step] == walk.spine.ops.front();
  ArrayRef<unsigned> links = walk.linksFrom[step];
  for (unsigned device = 0; device < numDevices; ++device) {
    double sum = walk.ownPrices(step)[device] + numLaunches * launches[device];
    for (size_t link : links)
      sum += backward[link * numDevices + device];
    belief[device] = sum;
  }
}

double Relaxation::believe(unsigned step, Belief &belief) const {
  lookAhead(step, belief);
  double least = unsupported;
  for (unsigned device = 0; device < numDevices; ++device) {
    for (size_t link : walk.linksInto(step))
      belief[device] += forward[link * numDevices + device];
    least = std::min(least, belief[device]);
  }
  for (unsigned device = 0; device < numDevices; ++device)
    belief[device] -= least;
  return least;
}

void Relaxation::passForth() {
  Belief belief, share, enter;
  for (unsigned step = 0; step < walk.size(); ++step) {
    believe(step, belief);
    double total = 0;
    for (unsigned link : walk.linksFrom[step])
      total += strengths[link];
    for (size_t link : walk.linksFrom[step]) {
      takeShare(belief.data(), strengths[link] / total,
                &backward[link * numDevices], numDevices, share.data());
      entryPrices(link, enter);
      sendAcross(share.data(), walk.leave(link), enter.data(), numDevices,
                 &forward[link * numDevices]);
    }
  }
}

void Relaxation::passBack() {
  Belief belief, enter;
  for (unsigned step = walk.size(); step-- > 0;) {
    rests[step] = rests[step + 1] + believe(step, belief);
    double total = 0;
    for (unsigned link : walk.linksInto(step))
      total += strengths[link];
    for (size_t link : walk.linksInto(step)) {
      takeShare(belief.data(), strengths[link] / total,
                &forward[link * numDevices], numDevices,
                &outlooks[link * numDevices]);
      entryPrices(link, enter);
      sendAcross(outlook(link), enter.data(), walk.leave(link), numDevices,
                 &backward[link * numDevices]);
    }
  }
}

void Relaxation::refine() {
  passForth();
  passBack();
}

std::vector<unsigned> Relaxation::suggestDevices() const {
  std::vector<unsigned> deviceOf(walk.size());
  Belief belief, enter;
  for (unsigned step = 0; step < walk.size(); ++step) {
    lookAhead(step, belief);
    for (unsigned link : walk.linksInto(step)) {
      unsigned from = deviceOf[walk.order[walk.links[link].from]];
      entryPrices(link, enter);
      for (unsigned device = 0; device < numDevices; ++device)
        if (device != from)
          belief[device] += walk.leave(link)[from] + enter[device];
    }
    deviceOf[walk.order[step]] =
        std::min_element(belief.begin(), belief.begin() + numDevices) -
        belief.begin();
  }
  return deviceOf;
}

} // namespace tac::solver
