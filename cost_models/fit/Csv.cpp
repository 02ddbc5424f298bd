#include "tac/cost_models/fit/Csv.h"

namespace tac {
namespace {

constexpr StringLiteral separators = ",;\t";

class RowReader {
public:
  RowReader(StringRef text, char separator, size_t line)
      : text(text), separator(separator), line(line) {}

  bool done() const { return text.empty(); }

  Expected<CsvTable::Row> next() {
    CsvTable::Row row{line};
    do {
      std::optional<std::string> cell = nextCell();
      if (!cell)
        return makeError("line {0}: a quote is never closed", row.line);
      row.cells.push_back(StringRef(*cell).trim().str());
    } while (text.consume_front(separator));
    text.consume_front('\r');
    text.consume_front('\n');
    ++line;
    return row;
  }

private:
  StringRef take(size_t length) {
    StringRef taken = text.take_front(length);
    text = text.substr(taken.size());
    return taken;
  }

  std::optional<std::string> nextCell() {
    std::string cell;
    text = text.ltrim(' ');
    for (bool first = true; text.consume_front('"'); first = false) {
      // A second quoted run straight after the first is a doubled quote.
      StringRef quoted = take(text.find('"'));
      cell += (first ? "" : "\"") + quoted.str();
      line += quoted.count('\n');
      if (!text.consume_front('"'))
        return std::nullopt;
    }
    const char ends[] = {separator, '\r', '\n', 0};
    return cell + take(text.find_first_of(ends)).str();
  }

  StringRef text;
  char separator;
  size_t line;
};

Expected<CsvTable> readTable(StringRef text, char separator, size_t line) {
  RowReader reader(text, separator, line);
  CsvTable table{separator};
  TAC_ASSIGN(CsvTable::Row header, reader.next());
  for (const std::string &cell : header.cells) {
    std::string name = columnName(cell);
    if (!name.empty() && table.has(name))
      return makeError("the column '{0}' appears twice", name);
    table.columns.push_back(name);
  }
  while (!reader.done()) {
    TAC_ASSIGN(CsvTable::Row row, reader.next());
    while (!row.cells.empty() && row.cells.back().empty())
      row.cells.pop_back();
    if (row.cells.size() > table.columns.size())
      return makeError("line {0}: {1} cells under a header of {2}", row.line,
                       row.cells.size(), table.columns.size());
    if (row.cells.empty())
      continue;
    row.cells.resize(table.columns.size());
    // Files that were joined end to end repeat their header.
    if (row.cells != header.cells)
      table.rows.push_back(std::move(row));
  }
  return table;
}

bool isHeader(StringRef line, char separator, StringRef landmark) {
  auto row = llvm::expectedToOptional(RowReader(line, separator, 0).next());
  return row && llvm::any_of(row->cells, [&](StringRef cell) {
           return columnName(cell) == landmark;
         });
}

} // namespace

StringRef CsvTable::cell(const Row &row, StringRef column) const {
  auto found = llvm::find(columns, column);
  return found == columns.end() ? StringRef()
                                : row.cells[found - columns.begin()];
}

Error checkDecimalPoints(const CsvTable &table, StringRef column) {
  const CsvTable::Row *doubtful = nullptr;
  for (const CsvTable::Row &row : table.rows) {
    StringRef fraction = table.cell(row, column).split('.').second;
    if (fraction.size() == 3)
      doubtful = doubtful ? doubtful : &row;
    else if (!fraction.empty())
      return Error::success();
  }
  if (table.separator != ';' || !doubtful)
    return Error::success();
  return makeError("line {0}: in '{1}' the point may mark decimals or "
                   "thousands; save the table with commas between its cells",
                   doubtful->line, table.cell(*doubtful, column));
}

std::string columnName(StringRef name) {
  std::string result = name.trim().lower();
  llvm::replace(result, ' ', '_');
  llvm::replace(result, '-', '_');
  return result;
}

Expected<std::optional<CsvTable>> parseCsv(StringRef text, StringRef landmark) {
  for (size_t line = 1; !text.empty(); ++line) {
    StringRef first = text.take_front(text.find_first_of("\r\n"));
    for (char separator : separators)
      if (isHeader(first, separator, landmark))
        return readTable(text, separator, line);
    text = text.substr(first.size());
    text.consume_front('\r');
    text.consume_front('\n');
  }
  return std::nullopt;
}

} // namespace tac
