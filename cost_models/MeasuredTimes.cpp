#include "tac/cost_models/MeasuredTimes.h"

#include "tac/cost_models/LatencyForms.h"

namespace tac {

OpIdentity::OpIdentity(const OpWork &work)
    : sizes{work.input.elements,          work.output.elements,
            work.geometry.outputChannels, work.geometry.window,
            work.geometry.stride,         work.geometry.groups},
      type(work.type), name(work.name) {}

OpIdentity::OpIdentity(ArrayRef<JsonValue> row)
    : type(NumericType(row[1].choice(numericTypeNames()))),
      name(readOpName(row[0].text(), row[0])) {
  for (auto [size, value] : llvm::zip_first(sizes, row.drop_front(2)))
    size = value.count();
}

Json OpIdentity::toRow(double time) const {
  Json row = {name, numericTypeNames()[llvm::to_underlying(type)].str()};
  for (uint64_t size : sizes)
    row.push_back(std::min<uint64_t>(size, uint64_t(1) << 62));
  row.push_back(time);
  return row;
}

MeasuredTimes::MeasuredTimes(JsonValue rows) {
  constexpr size_t rowLength = 9;
  for (JsonValue row : rows.items()) {
    std::vector<JsonValue> cells = row.items();
    if (cells.size() == rowLength)
      times[OpIdentity(cells)] = cells.back().price();
    else
      row.fail("expected [op, type, input elements, output elements, "
               "output channels, window, stride, groups, time]");
  }
}

std::optional<double> MeasuredTimes::find(const OpWork &work) const {
  if (times.empty())
    return std::nullopt;
  auto found = times.find(OpIdentity(work));
  return found == times.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tac
