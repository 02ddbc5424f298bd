#include "tac/cost_models/fit/FitCosts.h"

#include "tac/cost_models/PackedNumbers.h"
#include "tac/cost_models/fit/Prior.h"
#include "tac/cost_models/fit/Shifts.h"

#include <cmath>

namespace tac {
namespace {

/// The launch is fitted as one more cost, which is unrelated to the others.
constexpr size_t launchCell = Cell::count;
constexpr double typicalLaunch = 500;
constexpr double launchVariance = 3;

double covarianceOf(size_t a, size_t b) {
  if (a == launchCell || b == launchCell)
    return a == b ? launchVariance : 0;
  return covariance(Cell::at(a), Cell::at(b));
}

class CostFitter {
public:
  CostFitter(ArrayRef<Observation> observations, bool isHost) : isHost(isHost) {
    for (const Observation &observation : observations)
      addRow(observation);
  }

  FittedFormula run() {
    SymmetricMatrix prior(cells.size());
    for (size_t i = 0; i < cells.size(); ++i)
      for (size_t j = 0; j <= i; ++j)
        prior.at(i, j) = covarianceOf(cells[i], cells[j]);
    prior.factorize();
    return complete(prior.solve(fitShifts(rows, prior)));
  }

private:
  void addRow(const Observation &observation) {
    std::map<size_t, double> parts;
    auto add = [&](size_t cell, double time) {
      if (time <= 0)
        return;
      auto [place, isNew] = places.try_emplace(cell, cells.size());
      if (isNew)
        cells.push_back(cell);
      parts[place->second] += time;
    };
    for (const OpWork &work : observation.ops) {
      Kernel kernel = kernelOf(work);
      bool fused = !isHost && work.isFusible();
      for (auto [term, amount] : llvm::enumerate(termsOf(work, kernel)))
        if (Cell cell{work.type, kernel, Term(term)};
            !fused || term == Arithmetic)
          add(cell.index(), amount * typicalCost(cell, isHost));
      seen.set(llvm::to_underlying(work.type));
    }
    if (observation.hasUnknownLaunch)
      add(launchCell, typicalLaunch);
    rows.push_back({{parts.begin(), parts.end()},
                    observation.knownOverhead,
                    observation.time,
                    observation.weight});
  }

  /// Gives every cost its expected value, given how strongly each fitted one
  /// pulls on it.
  FittedFormula complete(ArrayRef<double> pull) {
    // An accelerator may run every type alike, but a CPU never does.
    if (isHost)
      seen.set(size_t(NumericType::Float)).set(size_t(NumericType::Int8));
    FittedFormula formula;
    for (size_t index = 0; index < Cell::count; ++index) {
      Cell cell = Cell::at(index);
      if (!seen[size_t(cell.type)])
        continue;
      double shift = 0;
      for (auto [fitted, strength] : llvm::zip_equal(cells, pull))
        shift += covarianceOf(index, fitted) * strength;
      auto &table = formula.costs[size_t(cell.type)];
      (table ? *table : table.emplace())[size_t(cell.kernel)][cell.term] =
          rounded(typicalCost(cell, isHost) * std::exp(shift));
    }
    return formula;
  }

  bool isHost;
  std::vector<TimedSum> rows;
  std::bitset<numericTypeCount> seen;
  /// The cells that some row bears on, and where each is in that list.
  std::vector<size_t> cells;
  llvm::DenseMap<size_t, size_t> places;
};

} // namespace

FittedFormula fitCosts(ArrayRef<Observation> observations, bool isHost) {
  return CostFitter(observations, isHost).run();
}

} // namespace tac
