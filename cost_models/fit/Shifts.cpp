#include "tac/cost_models/fit/Shifts.h"

#include <cmath>
#include <numeric>

namespace tac {
namespace {

/// An error's size, with the corner at zero rounded off.
double softened(double error) { return std::hypot(error, 0.03); }

/// Gauss-Newton steps.
class ShiftFitter {
public:
  ShiftFitter(ArrayRef<TimedSum> rows, const SymmetricMatrix &prior)
      : rows(rows), prior(prior), precision(prior.size()),
        shifts(prior.size()) {
    for (size_t i = 0; i < shifts.size(); ++i) {
      std::vector<double> unit(shifts.size());
      unit[i] = 1;
      std::copy_n(prior.solve(unit).begin(), i + 1, &precision.at(i, 0));
    }
  }

  std::vector<double> run() {
    constexpr int maxSteps = 40;
    // All parts start out shifted alike, by the typical error.
    std::vector<double> ones(shifts.size(), 1), errors;
    errors.reserve(rows.size());
    for (const TimedSum &row : rows)
      errors.push_back(std::log(row.time / predict(row, ones)));
    llvm::fill(shifts, median(errors));
    for (int step = 0; step < maxSteps && improve(); ++step) {
    }
    return shifts;
  }

private:
  static std::vector<double> ratiosOf(std::vector<double> logarithms) {
    for (double &value : logarithms)
      value = std::exp(value);
    return logarithms;
  }

  static double predict(const TimedSum &row, ArrayRef<double> ratios) {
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
    for (const TimedSum &row : rows)
      sum += row.weight * softened(std::log(row.time / predict(row, ratios)));
    return sum;
  }

  std::vector<double> newtonStep() const {
    std::vector<double> ratios = ratiosOf(shifts);
    SymmetricMatrix curvature = precision;
    std::vector<double> downhill = prior.solve(shifts);
    for (double &slope : downhill)
      slope = -slope;
    for (const TimedSum &row : rows) {
      double time = predict(row, ratios);
      double error = std::log(row.time / time);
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

  ArrayRef<TimedSum> rows;
  const SymmetricMatrix &prior;
  /// The inverse of the prior's covariance.
  SymmetricMatrix precision;
  std::vector<double> shifts;
};

} // namespace

std::vector<double> fitShifts(ArrayRef<TimedSum> rows,
                              const SymmetricMatrix &prior) {
  return ShiftFitter(rows, prior).run();
}

} // namespace tac
