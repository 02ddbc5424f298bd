#include "tac/cost_models/fit/Statistics.h"

#include <cmath>
#include <numeric>

namespace tac {

double median(std::vector<double> values) {
  llvm::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

double weightedMedian(std::vector<std::pair<double, double>> values) {
  llvm::sort(values);
  double left = llvm::sum_of(llvm::make_second_range(values)) / 2;
  for (auto [value, weight] : values) {
    left -= weight;
    if (left <= 0)
      return value;
  }
  return values.back().first;
}

void SymmetricMatrix::factorize() {
  constexpr double smallestPivot = 1e-12;
  for (size_t i = 0; i < order; ++i) {
    double *row = rowOf(i);
    for (size_t j = 0; j <= i; ++j) {
      const double *above = rowOf(j);
      double rest = row[j] - std::transform_reduce(row, row + j, above, 0.0);
      row[j] =
          i == j ? std::sqrt(std::max(rest, smallestPivot)) : rest / above[j];
    }
  }
}

std::vector<double> SymmetricMatrix::solve(std::vector<double> right) const {
  for (size_t i = 0; i < order; ++i) {
    const double *row = rowOf(i);
    right[i] -= std::transform_reduce(row, row + i, right.begin(), 0.0);
    right[i] /= row[i];
  }
  for (size_t i = order; i-- > 0;) {
    const double *row = rowOf(i);
    right[i] /= row[i];
    for (size_t j = 0; j < i; ++j)
      right[j] -= row[j] * right[i];
  }
  return right;
}

} // namespace tac
