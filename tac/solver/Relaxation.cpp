#include "tac/solver/Relaxation.h"

namespace tac::solver {
namespace {

/// Which labels the far end of a link may change to.
enum class Change { Any, Higher, Lower };

/// By the label at one end of a link: the least that the far end can cost,
/// where a change of label pays `here` and `there`.
void sendAcross(ArrayRef<double> costs, const double *there, const double *here,
                Change allowed, double *message) {
  double change = unsupported;
  if (allowed == Change::Any)
    for (size_t label = 0; label < costs.size(); ++label)
      change = std::min(change, costs[label] + there[label]);
  for (size_t i = 0; i < costs.size(); ++i) {
    size_t label = allowed == Change::Higher ? costs.size() - 1 - i : i;
    message[label] = std::min(costs[label], change + here[label]);
    change = std::min(change, costs[label] + there[label]);
  }
}

/// A link's share of a belief, without what the link itself put into it.
ArrayRef<double> takeShare(ArrayRef<double> belief, double share,
                           const double *received, double *result) {
  for (size_t label = 0; label < belief.size(); ++label)
    result[label] = belief[label] == unsupported
                        ? unsupported
                        : share * belief[label] - received[label];
  return {result, belief.size()};
}

} // namespace

Relaxation::Relaxation(const Walk &walk)
    : walk(walk), devices(llvm::to_vector(llvm::seq(walk.graph.numDevices))) {
  start();
}

Relaxation::Relaxation(const Walk &walk, const Prices &surcharges)
    : walk(walk), devices(llvm::to_vector(llvm::seq(walk.graph.numDevices))),
      surcharges(surcharges) {
  for (auto [device, surcharge] : llvm::enumerate(surcharges))
    launches.push_back(walk.launch(device) + surcharge);
  start();
}

Relaxation::Relaxation(const Walk &walk, ArrayRef<unsigned> sequence)
    : walk(walk), devices(sequence), isOrdered(true) {
  start();
}

double Relaxation::refund(ArrayRef<unsigned> numLaunched) const {
  double sum = 0;
  for (auto [device, surcharge] : llvm::enumerate(surcharges))
    if (surcharge > 0)
      sum += surcharge * (walk.graph.partitionLimit[device] -
                          (numLaunched.empty() ? 0 : numLaunched[device]));
  return sum;
}

void Relaxation::start() {
  numLabels = devices.size();
  launches.resize(numLabels);
  for (std::vector<double> *messages : {&forward, &backward, &outlooks})
    messages->resize(walk.links.size() * numLabels);
  rests.resize(walk.size() + 1);
  // Never zero, so that the shares of a belief are always defined.
  strengths.assign(walk.links.size(), std::numeric_limits<float>::min());
  Tolls tolls;
  for (auto [link, strength] : llvm::enumerate(strengths)) {
    findTolls(link, tolls);
    for (unsigned label = 0; label < numLabels; ++label)
      strength += tolls.leave[label] + tolls.enter[label];
  }
  passBack();
}

void Relaxation::findTolls(unsigned link, Tolls &tolls) const {
  double numLaunches = walk.links[link].isSpine;
  const double *leave = walk.leave(link), *enter = walk.enter(link);
  for (unsigned label = 0; label < numLabels; ++label) {
    tolls.leave[label] = leave[devices[label]];
    tolls.enter[label] = enter[devices[label]] + numLaunches * launches[label];
  }
  tolls.isOneWay = isOrdered && walk.links[link].isDependency;
}

void Relaxation::lookAhead(unsigned step, ByLabel &belief) const {
  double numLaunches = walk.order[step] == walk.spine.ops.front();
  const double *own = walk.ownPrices(step);
  for (unsigned label = 0; label < numLabels; ++label)
    belief[label] = own[devices[label]] + numLaunches * launches[label];
  for (size_t link : walk.linksFrom[step])
    for (unsigned label = 0; label < numLabels; ++label)
      belief[label] += backward[link * numLabels + label];
}

double Relaxation::believe(unsigned step, ByLabel &belief) const {
  lookAhead(step, belief);
  for (size_t link : walk.linksInto(step))
    for (unsigned label = 0; label < numLabels; ++label)
      belief[label] += forward[link * numLabels + label];
  double least = unsupported;
  for (unsigned label = 0; label < numLabels; ++label)
    least = std::min(least, belief[label]);
  for (unsigned label = 0; label < numLabels; ++label)
    belief[label] -= least;
  return least;
}

void Relaxation::passForth() {
  ByLabel belief, share;
  Tolls tolls;
  for (unsigned step = 0; step < walk.size(); ++step) {
    believe(step, belief);
    double total = 0;
    for (unsigned link : walk.linksFrom[step])
      total += strengths[link];
    for (size_t link : walk.linksFrom[step]) {
      findTolls(link, tolls);
      sendAcross(takeShare({belief.data(), numLabels}, strengths[link] / total,
                           &backward[link * numLabels], share.data()),
                 tolls.leave.data(), tolls.enter.data(),
                 tolls.isOneWay ? Change::Lower : Change::Any,
                 &forward[link * numLabels]);
    }
  }
}

void Relaxation::passBack() {
  ByLabel belief;
  Tolls tolls;
  for (unsigned step = walk.size(); step-- > 0;) {
    rests[step] = rests[step + 1] + believe(step, belief);
    if (rests[step] == unsupported) {
      rests.front() = unsupported;
      return;
    }
    double total = 0;
    for (unsigned link : walk.linksInto(step))
      total += strengths[link];
    for (size_t link : walk.linksInto(step)) {
      findTolls(link, tolls);
      sendAcross(takeShare({belief.data(), numLabels}, strengths[link] / total,
                           &forward[link * numLabels],
                           &outlooks[link * numLabels]),
                 tolls.enter.data(), tolls.leave.data(),
                 tolls.isOneWay ? Change::Higher : Change::Any,
                 &backward[link * numLabels]);
    }
  }
}

void Relaxation::refine() {
  passForth();
  passBack();
}

std::vector<unsigned> Relaxation::suggestLabels() const {
  std::vector<unsigned> labelOf(walk.size());
  ByLabel belief;
  Tolls tolls;
  for (unsigned step = 0; step < walk.size(); ++step) {
    lookAhead(step, belief);
    unsigned first = 0;
    for (unsigned link : walk.linksInto(step)) {
      unsigned from = labelOf[walk.order[walk.links[link].from]];
      findTolls(link, tolls);
      if (tolls.isOneWay)
        first = std::max(first, from);
      for (unsigned label = 0; label < numLabels; ++label)
        if (label != from)
          belief[label] += tolls.leave[from] + tolls.enter[label];
    }
    labelOf[walk.order[step]] =
        std::min_element(belief.begin() + first, belief.begin() + numLabels) -
        belief.begin();
  }
  return labelOf;
}

} // namespace tac::solver
