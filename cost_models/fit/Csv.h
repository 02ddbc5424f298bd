// Tables as people and spreadsheets save them.
#pragma once

#include "tac/support/Error.h"

#include <vector>

namespace tac {

struct CsvTable {
  struct Row {
    /// From 1.
    size_t line;
    /// Trimmed, and one for each column.
    std::vector<std::string> cells;
  };

  char separator = ',';
  /// In lower case, with underscores for spaces.
  std::vector<std::string> columns;
  /// Without those that are blank.
  std::vector<Row> rows;

  bool has(StringRef column) const {
    return llvm::is_contained(columns, column);
  }
  /// Empty if there is no such column.
  StringRef cell(const Row &row, StringRef column) const;
};

/// Fails if the points in a column's numbers may separate thousands, as they do
/// where spreadsheets put semicolons between cells.
Error checkDecimalPoints(const CsvTable &table, StringRef column);

/// `name` as CsvTable keeps a column's.
std::string columnName(StringRef name);

/// The header is the first row that has the column `landmark`, and decides
/// among commas, semicolons and tabs. Nothing if there is no such row.
Expected<std::optional<CsvTable>> parseCsv(StringRef text, StringRef landmark);

} // namespace tac
