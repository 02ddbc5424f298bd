#include "tac/cost_models/fit/Fit.h"

#include "tac/cost_models/MeasuredTimes.h"
#include "tac/cost_models/PackedNumbers.h"
#include "tac/cost_models/fit/FitDevice.h"
#include "tac/cost_models/fit/LeftOut.h"
#include "tac/cost_models/fit/MeasurementReader.h"
#include "tac/support/Text.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace tac {
namespace {

struct NamedErrors {
  std::string key;
  std::string label;
  ErrorSummary errors;
};

SmallVector<NamedErrors> errorsIn(const LeftOutErrors &leftOut) {
  SmallVector<NamedErrors> all = {
      {"ops", "each op", leftOut.ops},
      {"op_sums", "each model's ops, summed", leftOut.opSums}};
  for (auto [type, errors] : llvm::zip_equal(numericTypeNames(), leftOut.runs))
    all.push_back({type.str() + "_runs", "whole runs, " + type.str(), errors});
  llvm::erase_if(all, [](auto &named) { return named.errors.count == 0; });
  return all;
}

Json toJson(const LeftOutErrors &leftOut) {
  Json json = {{"method", leftOut.method}};
  for (const auto &[key, label, errors] : errorsIn(leftOut))
    json[key] = {{"count", errors.count},
                 {"median_error", rounded(errors.median)},
                 {"within_10_percent", rounded(errors.within10)}};
  return json;
}

Json deviceToJson(const Measurements &measurements, const DeviceFit &fit,
                  const FitOptions &options) {
  Json latency = fit.formula.toJson();
  if (fit.fuses)
    latency["fuses_elementwise"] = true;
  if (options.keepMeasured) {
    auto real = llvm::filter_to_vector<0>(measurements.ops,
                                          [](auto &op) { return !op.madeUp; });
    for (const DistinctOp &op : distinctOps(real))
      latency["measured"].push_back(OpIdentity(op.work).toRow(op.time));
  }

  Json device = {{"latency", std::move(latency)}};
  Json basis = {{"latency", "fitted"}};
  if (fit.launch) {
    device["launch"] = *fit.launch;
    basis["launch"] = measurements.launches.empty() ? "fitted" : "measured";
  }
  for (auto [key, transfer] :
       {std::pair("upload", fit.upload), std::pair("download", fit.download)})
    if (transfer)
      device[key] = {{"fixed", transfer->fixed},
                     {"per_byte", transfer->perByte}};
  if (fit.upload && fit.download)
    basis["transfer"] = "measured";
  device["basis"] = std::move(basis);
  device["credit"] =
      options.credit.empty() ? "your measurements" : options.credit;
  return device;
}

void summarize(raw_ostream &out, StringRef name,
               const Measurements &measurements, const DeviceFit &fit,
               const std::optional<LeftOutErrors> &leftOut) {
  out << printable(name) << ": fitted to "
      << counted(measurements.ops.size(), "op time") << " and "
      << counted(measurements.models.size(), "whole-model time") << "\n";
  if (fit.launch)
    out << llvm::formatv("  launch: {0:f0} us\n", *fit.launch);
  if (!leftOut) {
    out << "  too few rows to leave any out, so the error is unknown\n";
    return;
  }
  out << "  error on " << leftOut->method << ":\n";
  for (const auto &[key, label, errors] : errorsIn(*leftOut))
    out << llvm::formatv(
        "    {0,-25} median {1,5:p1}, {2,4:p0} of {3} within 10%\n", label,
        errors.median, errors.within10, errors.count);
}

/// Gives a line to each member, and to each row of a list.
void print(raw_ostream &out, const Json &json, unsigned indent) {
  if (!json.is_structured() || json.empty() ||
      (json.is_array() && llvm::any_of(json, std::mem_fn(&Json::is_number)))) {
    out << toText(json);
    return;
  }
  out << (json.is_array() ? '[' : '{');
  llvm::ListSeparator comma(",");
  for (const auto &item : json.items()) {
    (out << comma << '\n').indent(indent + 2);
    if (json.is_object())
      out << toText(item.key()) << ": ";
    print(out, item.value(), indent + 2);
  }
  (out << '\n').indent(indent) << (json.is_array() ? ']' : '}');
}

} // namespace

Expected<FitResult> fitConfig(ArrayRef<std::string> paths,
                              const FitOptions &options) {
  TAC_ASSIGN(MeasurementSet set, readMeasurements(paths, options));
  if (set.devices.empty())
    return makeError("no op or model time can be used{0}",
                     set.warnings.empty() ? "" : "; " + set.warnings.front());

  FitResult result{.warnings = std::move(set.warnings)};
  llvm::raw_string_ostream summary(result.summary), text(result.config);
  Json config = {
      {"version", 1},
      {"description", "Prices that tac-fit fitted to measured times"},
      {"unit", "us"}};
  if (!options.extends.empty())
    config["extends"] = {options.extends};
  for (const auto &[name, measurements] : set.devices) {
    DeviceFit fit = fitDevice(measurements);
    std::optional<LeftOutErrors> leftOut = leftOutErrors(measurements);
    Json device = deviceToJson(measurements, fit, options);
    if (leftOut)
      device["latency"]["left_out"] = toJson(*leftOut);
    config["devices"][name] = std::move(device);
    summarize(summary, name, measurements, fit, leftOut);
  }
  if (!options.extends.empty())
    summary << "Support rules, and all that was not measured, are those of "
            << printable(options.extends) << ".\n";
  print(text, config, 0);
  text << '\n';
  return result;
}

} // namespace tac
