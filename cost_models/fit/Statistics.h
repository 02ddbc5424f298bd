// The little statistics and linear algebra that fitting needs.
#pragma once

#include "tac/support/LLVM.h"

#include <vector>

namespace tac {

/// `values` must not be empty.
double median(std::vector<double> values);

/// The value with half the weight on each side, of (value, weight) pairs.
double weightedMedian(std::vector<std::pair<double, double>> values);

/// A symmetric matrix, of which only the lower triangle is kept.
class SymmetricMatrix {
public:
  explicit SymmetricMatrix(size_t size)
      : order(size), cells(size * (size + 1) / 2) {}

  size_t size() const { return order; }
  /// `column` must not be above `row`.
  double &at(size_t row, size_t column) { return rowOf(row)[column]; }

  /// Replaces a positive definite matrix with its Cholesky factor.
  void factorize();
  /// After `factorize`: the x for which the original matrix times x is `right`.
  std::vector<double> solve(std::vector<double> right) const;

private:
  double *rowOf(size_t row) { return &cells[row * (row + 1) / 2]; }
  const double *rowOf(size_t row) const { return &cells[row * (row + 1) / 2]; }

  size_t order;
  std::vector<double> cells;
};

} // namespace tac
