// An op that a table describes by its shapes.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/cost_models/fit/Csv.h"
#include "tac/dialect/OpInfo.h"

namespace tac {

/// "fp16", "int8" and the like. A blank means float.
Expected<NumericType> parsePrecision(StringRef text);

/// Whether shapes, a kernel and a stride are enough to count the op's work.
bool shapesDescribe(const tfl::OpInfo &info);

/// The op in the columns `input_shape`, `output_shape`, `kernel`, `stride`,
/// `precision` and `attrs`, and then the ops that were fused into it.
Expected<SmallVector<OpWork, 1>> readShapeRow(const tfl::OpInfo &info,
                                              const CsvTable &table,
                                              const CsvTable::Row &row);

} // namespace tac
