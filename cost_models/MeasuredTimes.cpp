#include "tac/cost_models/MeasuredTimes.h"

#include "tac/cost_models/LatencyForms.h"

namespace tac {

constexpr size_t timeCell = 8, variantCell = 9;

OpIdentity::OpIdentity(const OpWork &work)
    : sizes{work.input.elements,          work.output.elements,
            work.geometry.outputChannels, work.geometry.window,
            work.geometry.stride,         work.geometry.groups},
      type(work.type), name(work.name), variant(work.variant) {}

OpIdentity::OpIdentity(ArrayRef<JsonValue> row)
    : type(NumericType(row[1].choice(numericTypeNames()))),
      name(readOpName(row[0].text(), row[0])) {
  for (auto [size, value] : llvm::zip_first(sizes, row.drop_front(2)))
    size = value.count();
  if (row.size() > variantCell)
    variant = row[variantCell].text();
}

Json OpIdentity::toRow(double time) const {
  Json row = {name, numericTypeNames()[llvm::to_underlying(type)].str()};
  for (uint64_t size : sizes)
    row.push_back(std::min<uint64_t>(size, uint64_t(1) << 62));
  row.push_back(time);
  if (!variant.empty())
    row.push_back(variant);
  return row;
}

MeasuredTimes::MeasuredTimes(JsonValue rows) {
  for (JsonValue row : rows.items()) {
    std::vector<JsonValue> cells = row.items();
    if (cells.size() > timeCell && cells.size() <= variantCell + 1)
      times[OpIdentity(cells)] = cells[timeCell].price();
    else
      row.fail("expected [op, type, input elements, output elements, "
               "output channels, window, stride, groups, time], and perhaps a "
               "variant");
  }
}

std::optional<double> MeasuredTimes::find(const OpWork &work) const {
  if (times.empty())
    return std::nullopt;
  OpIdentity identity(work);
  auto found = times.find(identity);
  if (found == times.end()) {
    identity.variant.clear();
    found = times.find(identity);
  }
  return found == times.end() ? std::nullopt : std::optional(found->second);
}

} // namespace tac
