#include "tac/cost_models/fit/FitCosts.h"

#include "tac/cost_models/PackedNumbers.h"
#include "tac/cost_models/fit/Prior.h"
#include "tac/cost_models/fit/Statistics.h"

#include <cmath>
#include <numeric>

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

/// An error's size, with the corner at zero rounded off.
double softened(double error) { return std::hypot(error, 0.03); }

/// Gauss-Newton steps on `shifts`: for each cost that some observation bears
/// on, the logarithm of its ratio to the typical cost.
class CostFitter {
public:
  CostFitter(ArrayRef<Observation> observations, bool isHost) : isHost(isHost) {
    for (const Observation &observation : observations)
      addRow(observation);
    shifts.resize(cells.size());
    invertCovariance();
  }

  FittedFormula run() {
    constexpr int maxSteps = 40;
    // All costs start out shifted alike, by the typical error.
    std::vector<double> ones(cells.size(), 1), errors;
    errors.reserve(rows.size());
    for (const Row &row : rows)
      errors.push_back(row.logTime - std::log(predict(row, ones)));
    llvm::fill(shifts, median(errors));
    for (int step = 0; step < maxSteps && improve(); ++step) {
    }
    return complete();
  }

private:
  struct Row {
    /// Positions in `cells`, in rising order, with the typical time of each.
    std::vector<std::pair<size_t, double>> parts;
    double knownOverhead;
    double logTime;
    double weight;
  };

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
                    std::log(observation.time),
                    observation.weight});
  }

  void invertCovariance() {
    prior = SymmetricMatrix(cells.size());
    precision = prior;
    for (size_t i = 0; i < cells.size(); ++i)
      for (size_t j = 0; j <= i; ++j)
        prior.at(i, j) = covarianceOf(cells[i], cells[j]);
    prior.factorize();
    for (size_t i = 0; i < cells.size(); ++i) {
      std::vector<double> unit(cells.size());
      unit[i] = 1;
      std::copy_n(prior.solve(unit).begin(), i + 1, &precision.at(i, 0));
    }
  }

  static std::vector<double> ratiosOf(std::vector<double> logarithms) {
    for (double &value : logarithms)
      value = std::exp(value);
    return logarithms;
  }

  static double predict(const Row &row, ArrayRef<double> ratios) {
    double time = row.knownOverhead;
    for (auto [place, typical] : row.parts)
      time += typical * ratios[place];
    return time;
  }

  /// The negative logarithm of the probability of `candidate`.
  double loss(const std::vector<double> &candidate) const {
    std::vector<double> ratios = ratiosOf(candidate);
    double sum = std::inner_product(candidate.begin(), candidate.end(),
                                    prior.solve(candidate).begin(), 0.0) /
                 2;
    for (const Row &row : rows)
      sum +=
          row.weight * softened(row.logTime - std::log(predict(row, ratios)));
    return sum;
  }

  std::vector<double> newtonStep() const {
    std::vector<double> ratios = ratiosOf(shifts);
    SymmetricMatrix curvature = precision;
    std::vector<double> downhill = prior.solve(shifts);
    for (double &slope : downhill)
      slope = -slope;
    for (const Row &row : rows) {
      double time = predict(row, ratios);
      double error = row.logTime - std::log(time);
      double weight = row.weight / softened(error);
      auto shares = row.parts;
      for (auto &[place, share] : shares)
        share *= ratios[place] / time;
      for (auto [count, part] : llvm::enumerate(shares)) {
        downhill[part.first] += weight * part.second * error;
        for (auto [place, share] : ArrayRef(shares).take_front(count + 1))
          curvature.at(part.first, place) += weight * part.second * share;
      }
    }
    curvature.factorize();
    return curvature.solve(std::move(downhill));
  }

  /// Takes one step, and says whether another is worth taking.
  bool improve() {
    constexpr double negligible = 0.02;
    std::vector<double> step = newtonStep();
    double longest = 1;
    for (double move : step)
      longest = std::max(longest, std::abs(move));
    double before = loss(shifts);
    for (int halvings = 0; halvings < 6; ++halvings) {
      std::vector<double> candidate = shifts;
      for (auto [shift, move] : llvm::zip_equal(candidate, step))
        shift += std::ldexp(move / longest, -halvings);
      if (double after = loss(candidate); after < before) {
        shifts = std::move(candidate);
        return before - after > negligible;
      }
    }
    return false;
  }

  /// Gives every cost its expected value, given those that were fitted.
  FittedFormula complete() {
    // An accelerator may run every type alike, but a CPU never does.
    if (isHost)
      seen.set(size_t(NumericType::Float)).set(size_t(NumericType::Int8));
    std::vector<double> pull = prior.solve(shifts);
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
  std::vector<Row> rows;
  std::bitset<numericTypeCount> seen;
  /// The cells that some row bears on, and where each is in that list.
  std::vector<size_t> cells;
  llvm::DenseMap<size_t, size_t> places;
  std::vector<double> shifts;
  /// The covariance of the shifts, factorized, and its inverse.
  SymmetricMatrix prior{0};
  SymmetricMatrix precision{0};
};

} // namespace

FittedFormula fitCosts(ArrayRef<Observation> observations, bool isHost) {
  return CostFitter(observations, isHost).run();
}

} // namespace tac
