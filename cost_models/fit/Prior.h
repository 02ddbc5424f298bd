// What is believed of a device's costs before anything is measured. It keeps a
// fit to few rows sensible, and prices the ops that no row has.
#pragma once

#include "tac/cost_models/Terms.h"

namespace tac {

/// One coefficient of the fitted formula.
struct Cell {
  NumericType type;
  Kernel kernel;
  Term term;

  static constexpr size_t count = numericTypeCount * kernelCount * termCount;
  size_t index() const {
    return (size_t(type) * kernelCount + size_t(kernel)) * termCount + term;
  }
  static Cell at(size_t index) {
    return {NumericType(index / termCount / kernelCount),
            Kernel(index / termCount % kernelCount), Term(index % termCount)};
  }
};

/// The cost on a typical phone, in microseconds; 0 if the term plays no part.
double typicalCost(Cell cell, bool isHost);

/// How the logarithms of two costs vary together from one device to another.
double covariance(Cell a, Cell b);

} // namespace tac
