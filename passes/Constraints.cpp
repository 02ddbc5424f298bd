#include "tac/passes/Constraints.h"

#include "tac/hardwares/ConfigFiles.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

namespace tac {
namespace {

/// "1000", "2.5MiB", "3 MB".
Expected<uint64_t> parseBytes(StringRef text) {
  StringRef digits = text.trim().take_until(llvm::isAlpha);
  double unit =
      llvm::StringSwitch<double>(text.trim().substr(digits.size()).lower())
          .Cases({"", "b"}, 1)
          .Case("kb", 1e3)
          .Case("mb", 1e6)
          .Case("gb", 1e9)
          .Case("kib", 1 << 10)
          .Case("mib", 1 << 20)
          .Case("gib", 1 << 30)
          .Default(0);
  double number = 0;
  if (unit == 0 || digits.trim().getAsDouble(number) || number < 0 ||
      number * unit > 1e18)
    return makeError("'{0}' is not a size such as 1000 or 2.5MiB", text);
  return number * unit;
}

/// "1,224,224,3" or "1x224x224x3", with or without brackets.
Expected<Shape> parseShape(StringRef text) {
  SmallVector<StringRef> sizes;
  llvm::SplitString(text, sizes, ",xX[] ");
  Shape shape;
  for (StringRef size : sizes)
    if (int32_t value = 0; size.getAsInteger(10, value) || value < 0)
      return makeError("'{0}' is not a shape such as 1,224,224,3", text);
    else
      shape.push_back(value);
  return shape;
}

/// For a value that JSON may give as a number or a list as well as a string.
std::string spelled(JsonValue value) {
  if (value.json().is_number())
    return std::to_string(value.count());
  if (!value.json().is_array())
    return value.text().str();
  return llvm::join(llvm::map_range(value.items(), spelled), ",");
}

} // namespace

Error Constraints::addFlag(StringRef flag, StringRef value) {
  // Device names hold no "=", but patterns and tensor names may.
  bool namesTensor = flag == "input-shape" || flag == "resident";
  auto [key, rest] = namesTensor ? value.rsplit('=') : value.split('=');
  if (!value.contains('=') || key.trim().empty())
    return makeError("expected {0}=VALUE, found '{1}'",
                     namesTensor ? "TENSOR" : "DEVICE", value);
  key = key.trim();
  rest = rest.trim();

  if (flag == "pin" || flag == "forbid") {
    SmallVector<StringRef> selectors = {rest};
    if (!rest.starts_with_insensitive("name:"))
      selectors = llvm::to_vector(llvm::split(rest, ','));
    for (StringRef ops : selectors)
      rules.push_back({flag == "pin" ? OpRule::Pin : OpRule::Forbid,
                       key.upper(), ops.trim().str()});
  } else if (flag == "max-partitions") {
    if (rest.getAsInteger(10, limits[key.upper()].maxPartitions.emplace()))
      return makeError("'{0}' is not a number of partitions", rest);
  } else if (flag == "max-weight-bytes") {
    TAC_ASSIGN(limits[key.upper()].maxWeightBytes, parseBytes(rest));
  } else if (flag == "input-shape") {
    TAC_ASSIGN(Shape shape, parseShape(rest));
    llvm::erase_if(inputShapes, [&](InputShape &s) { return s.input == key; });
    inputShapes.push_back({key.str(), std::move(shape)});
  } else if (flag == "resident") {
    resident[key.str()] = rest.upper();
  } else {
    return makeError("unknown constraint '{0}'", flag);
  }
  return Error::success();
}

Error Constraints::addFile(StringRef path) {
  TAC_ASSIGN(Json document, readJsonFile(path));
  JsonReader reader(document);
  JsonValue root = reader.root();
  root.allowOnly({"version", "pin", "forbid", "max_partitions",
                  "max_weight_bytes", "input_shape", "resident",
                  "expected_runs", "trip_count"});
  checkConfigVersion(root);
  auto add = [&](StringRef flag, StringRef key, JsonValue value) {
    if (Error error = addFlag(flag, (key + "=" + spelled(value)).str()))
      value.fail(llvm::toString(std::move(error)));
  };
  for (StringRef flag : {"pin", "forbid"})
    for (auto &[device, list] : root[flag].members())
      for (JsonValue ops : list.items())
        add(flag, device, ops);
  for (auto [member, flag] : {std::pair("max_partitions", "max-partitions"),
                              {"max_weight_bytes", "max-weight-bytes"},
                              {"input_shape", "input-shape"},
                              {"resident", "resident"}})
    for (auto &[key, value] : root[member].members())
      add(flag, key, value);
  if (root["expected_runs"])
    expectedRuns = root["expected_runs"].count();
  if (root["trip_count"])
    tripCount = root["trip_count"].count();
  return inContext(path, reader.takeError());
}

} // namespace tac
