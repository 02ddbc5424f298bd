// The operator codes of a model that is being written.
#pragma once

#include "tac/dialect/Mlir.h"
#include "tac/tflite/TableBuilder.h"

#include <map>

namespace tac::tflite {

class OperatorCodes {
public:
  /// With `keepNumbers`, the list starts as the source's, which may be null.
  OperatorCodes(TableBuilder &builder, const Source *source, bool keepNumbers);

  /// For an operator of the source.
  uint32_t numberOf(Table op, const Source &source);
  /// For an op that no file holds.
  uint32_t numberOf(Operation *op);
  Reference finish() { return builder.addTables(tables); }

private:
  /// The builtin code, the custom code and the version.
  using Key = std::tuple<int32_t, StringRef, int32_t>;
  static Key keyOf(Table code);
  uint32_t copy(Table code);

  TableBuilder &builder;
  bool numbersKept;
  std::map<Key, uint32_t> numbers;
  SmallVector<Reference> tables;
};

} // namespace tac::tflite
