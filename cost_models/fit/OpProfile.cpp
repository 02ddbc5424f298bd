#include "tac/cost_models/fit/OpProfile.h"

#include "tac/cost_models/fit/Csv.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tac {
namespace {

/// Times are printed in whole microseconds, and none is truly zero.
constexpr double shortestTime = 0.4;

class ProfileParser {
public:
  Expected<OpProfile> parse(StringRef text) {
    for (StringRef line : llvm::split(text, '\n')) {
      ++lineNumber;
      TAC_TRY(inContext("line " + Twine(lineNumber), readLine(line.trim())));
    }
    return std::move(profile);
  }

private:
  enum class Place { Outside, BeforeHeader, InTable };

  Error readLine(StringRef line) {
    if (place == Place::InTable && line.find_first_not_of(", ") != line.npos &&
        !line.starts_with("====") && line.contains(separator))
      return readRow(line);
    if (place == Place::BeforeHeader && line.contains_insensitive("node type"))
      return readHeader(line);
    if (place != Place::BeforeHeader || !line.empty())
      place = Place::Outside;
    readBanner(line);
    return Error::success();
  }

  void readBanner(StringRef line) {
    if (line.contains("Profiling Info for")) {
      regular = line.contains("Regular Benchmark Runs");
      subgraph = 0;
      insideDelegate = false;
    } else if (line.consume_front("Subgraph (index: ")) {
      insideDelegate = line.consumeInteger(10, subgraph);
    } else if (line.starts_with("Primary graph")) {
      subgraph = 0;
      insideDelegate = false;
    } else if (line.starts_with("Delegate internal")) {
      insideDelegate = true;
    } else if (line.contains("Graph: [")) {
      profile.graph = line.split('[').second.rtrim(']');
    } else if (regular && line.contains("= Run Order =")) {
      place = Place::BeforeHeader;
    }
  }

  Error readHeader(StringRef line) {
    separator = line.contains('\t') ? '\t' : ',';
    columns.clear();
    for (StringRef cell : llvm::split(line, separator))
      columns.push_back(columnName(cell.trim().trim("[]")));
    timeColumn = llvm::find(columns, "avg_ms") - columns.begin();
    if (timeColumn == columns.size() || columns.back() != "name")
      return makeError("expected the columns 'avg ms' and 'name'");
    place = Place::InTable;
    return Error::success();
  }

  Error readRow(StringRef line) {
    SmallVector<StringRef> cells;
    line.split(cells, separator);
    // Kernels' names, such as "Convolution (NHWC, F32)", hold commas too.
    while (cells.size() > columns.size() &&
           cells[0].count('(') > cells[0].count(')')) {
      cells[1] = line.take_front(cells[1].end() - line.begin());
      cells.erase(cells.begin());
    }
    double milliseconds = 0;
    if (cells.size() < columns.size())
      return makeError("the row is cut short");
    if (!llvm::to_float(cells[timeColumn].trim(), milliseconds) ||
        !(milliseconds >= 0 && milliseconds < 1e9))
      return makeError("'{0}' is not a time", cells[timeColumn].trim());

    ProfileRow row{lineNumber, cells[0].trim().str(),
                   std::max(milliseconds * 1000, shortestTime), subgraph};
    readName(line.substr(cells[columns.size() - 1].begin() - line.begin()),
             row);
    profile.rows.push_back(std::move(row));
    return Error::success();
  }

  /// "[first, second]:3", or "Delegate/label:3".
  void readName(StringRef name, ProfileRow &row) const {
    name = name.trim();
    row.insideDelegate = insideDelegate || !name.consume_front("[");
    auto [outputs, rest] = name.rsplit(']');
    row.output = outputs.take_front(outputs.find_first_of(",\t"));
    int64_t index = 0;
    if (rest.consume_front(":") && !rest.getAsInteger(10, index))
      row.index = index;
  }

  OpProfile profile;
  size_t lineNumber = 0;
  Place place = Place::Outside;
  /// Old logs have only the regular runs, and no heading to say so.
  bool regular = true;
  bool insideDelegate = false;
  int64_t subgraph = 0;
  char separator = '\t';
  std::vector<std::string> columns;
  size_t timeColumn = 0;
};

} // namespace

Expected<OpProfile> parseOpProfile(StringRef text) {
  return ProfileParser().parse(text);
}

} // namespace tac
