#include "tac/support/Json.h"

#include "tac/support/Files.h"
#include "tac/support/Text.h"

#include "llvm/ADT/StringExtras.h"

#include <cmath>

namespace tac {
namespace {

constexpr size_t maxDepth = 64;
constexpr size_t maxMembers = 10000;
constexpr double maxPrice = 1e18;

/// Builds a document, refusing what is ambiguous or beyond the limits.
class StrictBuilder : public nlohmann::json_sax<Json> {
public:
  Json document;
  std::string fault;

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string &) override {
    return add(value);
  }
  bool string(std::string &value) override { return add(std::move(value)); }
  bool binary(Json::binary_t &) override { return false; }
  bool start_object(size_t) override { return enter(Json::object()); }
  bool start_array(size_t) override { return enter(Json::array()); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(std::string &name) override {
    if (findMember(*open.back(), name))
      return refuse("the key '" + name + "' appears twice in one object");
    if (open.back()->size() == maxMembers)
      return refuse("an object has more than " + Twine(maxMembers) + " keys");
    pendingKey = std::move(name);
    return true;
  }

  bool parse_error(size_t, const std::string &,
                   const Json::exception &error) override {
    // What precedes "] " is the library's own error number.
    return refuse(StringRef(error.what()).split("] ").second);
  }

private:
  Json &place(Json value) {
    if (open.empty())
      return document = std::move(value);
    if (open.back()->is_array())
      return open.back()->emplace_back(std::move(value));
    auto &members = open.back()->get_ref<Json::object_t &>();
    if (members.size() == members.capacity())
      grow(members);
    return members.emplace_back(std::move(pendingKey), std::move(value)).second;
  }

  /// Members have constant keys, so growing by itself would copy their values.
  static void grow(Json::object_t &members) {
    Json::object_t larger;
    larger.reserve(std::max<size_t>(4, 2 * members.size()));
    for (auto &[name, value] : members)
      larger.emplace_back(name, std::move(value));
    members.swap(larger);
  }

  bool add(Json value) {
    place(std::move(value));
    return true;
  }
  bool enter(Json container) {
    if (open.size() == maxDepth)
      return refuse("nested more than " + Twine(maxDepth) + " deep");
    open.push_back(&place(std::move(container)));
    return true;
  }
  bool leave() {
    open.pop_back();
    return true;
  }
  bool refuse(const Twine &why) {
    fault = why.str();
    return false;
  }

  SmallVector<Json *> open;
  std::string pendingKey;
};

/// Paths are found only for a fault, which keeps reading free of strings.
std::optional<std::string> pathTo(const Json *target, const Json &from) {
  if (&from == target)
    return "";
  if (!from.is_structured())
    return std::nullopt;
  for (const auto &item : from.items())
    if (std::optional<std::string> rest = pathTo(target, item.value()))
      return (from.is_array() ? "[" + item.key() + "]" : "." + item.key()) +
             *rest;
  return std::nullopt;
}

std::string describe(const Json &value) {
  if (value.is_structured())
    return std::string("an ") + value.type_name();
  return toText(value).substr(0, 60);
}

} // namespace

Expected<Json> parseJson(StringRef text) {
  StrictBuilder builder;
  if (!Json::sax_parse(text.begin(), text.end(), &builder,
                       Json::input_format_t::json, /*strict=*/true,
                       /*ignore_comments=*/true))
    return makeError("not valid JSON: {0}", builder.fault);
  return std::move(builder.document);
}

Expected<Json> readJsonFile(StringRef path) {
  TAC_ASSIGN(std::string text, readTextFile(path));
  return inContext(path, parseJson(text));
}

std::string toText(const Json &json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false,
                   Json::error_handler_t::replace);
}

const Json *findMember(const Json &object, StringRef key) {
  if (object.is_object())
    for (const auto &[name, value] : object.get_ref<const Json::object_t &>())
      if (key.equals_insensitive(name))
        return &value;
  return nullptr;
}

const Json &JsonValue::json() const {
  static const Json absent;
  return node ? *node : absent;
}

JsonValue JsonValue::operator[](StringRef name) const {
  if (!expect(json().is_object(), /*optional=*/true, "an object"))
    return node ? JsonValue(*reader, nullptr, node, name) : *this;
  const Json *member = findMember(*node, name);
  return {*reader, member && !member->is_null() ? member : nullptr, node, name};
}

void JsonValue::allowOnly(ArrayRef<StringRef> keys) const {
  for (auto &[name, value] : members()) {
    auto matches = [&](StringRef k) { return k.equals_insensitive(name); };
    if (name == "$schema" || llvm::any_of(keys, matches))
      continue;
    std::string hint = suggestion(name, keys);
    value.fail("unknown key" +
               (hint.empty() ? "; expected " + llvm::join(keys, ", ") : hint));
  }
}

std::vector<std::pair<StringRef, JsonValue>> JsonValue::members() const {
  std::vector<std::pair<StringRef, JsonValue>> result;
  if (!expect(json().is_object(), /*optional=*/true, "an object"))
    return result;
  result.reserve(node->size());
  for (const auto &[name, value] : node->get_ref<const Json::object_t &>())
    if (!StringRef(name).equals_insensitive("comment"))
      result.emplace_back(name, JsonValue(*reader, &value));
  return result;
}

std::vector<JsonValue> JsonValue::items() const {
  if (!node)
    return {};
  if (!node->is_array())
    return {*this};
  std::vector<JsonValue> result;
  result.reserve(node->size());
  for (const Json &item : *node)
    result.push_back(JsonValue(*reader, &item));
  return result;
}

bool JsonValue::boolean(std::optional<bool> fallback) const {
  if (expect(json().is_boolean(), fallback.has_value(), "true or false"))
    return node->get<bool>();
  return fallback.value_or(false);
}

StringRef JsonValue::text(std::optional<StringRef> fallback) const {
  if (expect(json().is_string(), fallback.has_value(), "a string"))
    return node->get_ref<const std::string &>();
  return fallback.value_or("");
}

size_t JsonValue::choice(ArrayRef<StringRef> words,
                         std::optional<size_t> fallback) const {
  if (json().is_string())
    for (auto [position, word] : llvm::enumerate(words))
      if (word.equals_insensitive(text().trim()))
        return position;
  if (node || !fallback)
    expect(false, false, "one of " + llvm::join(words, ", "));
  return fallback.value_or(0);
}

int64_t JsonValue::integer(std::optional<int64_t> fallback) const {
  double value = json().is_number() ? node->get<double>() : NAN;
  if (expect(value == std::trunc(value) && std::abs(value) < 0x1p63,
             fallback.has_value(), "a whole number"))
    return node->get<int64_t>();
  return fallback.value_or(0);
}

uint64_t JsonValue::count(std::optional<uint64_t> fallback) const {
  if (expect(!node || integer() >= 0, fallback.has_value(),
             "a whole number that is not negative"))
    return integer();
  return fallback.value_or(0);
}

double JsonValue::number(std::optional<double> fallback) const {
  if (expect(json().is_number(), fallback.has_value(), "a number"))
    return node->get<double>();
  return fallback.value_or(0);
}

double JsonValue::price(std::optional<double> fallback) const {
  double value = json().is_number() ? node->get<double>() : NAN;
  if (expect(value >= 0 && value <= maxPrice, fallback.has_value(),
             "a number from 0 to 1e18"))
    return value;
  return fallback.value_or(0);
}

bool JsonValue::expect(bool fits, bool optional, StringRef what) const {
  if (node && !fits)
    fail("expected " + what + ", found " + describe(*node));
  if (!node && !optional)
    fail("missing; expected " + what);
  return node && fits;
}

void JsonValue::fail(const Twine &message) const {
  if (reader->fault)
    return;
  std::string path =
      pathTo(node ? node : parent, reader->document).value_or("");
  if (!node)
    path += "." + key.str();
  StringRef shown = StringRef(path).ltrim('.');
  reader->fault = (shown + (shown.empty() ? "" : ": ") + message).str();
}

Error JsonReader::takeError() {
  if (!fault)
    return Error::success();
  return llvm::createStringError(*std::exchange(fault, std::nullopt));
}

} // namespace tac
