// Reading JSON that people write, with errors that give the path at fault.
#pragma once

#include "tac/support/Error.h"

#include <nlohmann/json.hpp>

namespace tac {

using Json = nlohmann::ordered_json;

/// Parses JSON with comments. A key that is repeated in one object, in any
/// letter case, is ambiguous and so an error.
Expected<Json> parseJson(StringRef text);

/// Reads and parses a file; errors name it.
Expected<Json> readJsonFile(StringRef path);

/// Prints JSON, on one line if `indent` is negative. Invalid UTF-8, which
/// tensor names may hold, is replaced.
std::string toText(const Json &json, int indent = -1);

/// The member of `object` called `key` in any letter case, or null.
const Json *findMember(const Json &object, StringRef key);

class JsonReader;

/// A place in a document, which may be absent. The first fault is kept in the
/// reader and accessors go on with harmless values, so code that reads a
/// document needs to check only once. An accessor without a fallback makes
/// absence a fault. Keys match in any letter case.
class JsonValue {
public:
  explicit operator bool() const { return node != nullptr; }
  /// Null if absent.
  const Json &json() const;

  /// Absent if this is absent, or lacks the key, or holds null under it.
  JsonValue operator[](StringRef key) const;
  /// Makes any other key a fault. "$schema" and "comment" are always allowed.
  void allowOnly(ArrayRef<StringRef> keys) const;
  /// An object's members, without "comment"; none if absent.
  std::vector<std::pair<StringRef, JsonValue>> members() const;
  /// An array's items. Any other value is a list of one; none if absent.
  std::vector<JsonValue> items() const;

  bool boolean(std::optional<bool> fallback = {}) const;
  StringRef text(std::optional<StringRef> fallback = {}) const;
  /// The position of this string among `words`, in any letter case.
  size_t choice(ArrayRef<StringRef> words,
                std::optional<size_t> fallback = {}) const;
  int64_t integer(std::optional<int64_t> fallback = {}) const;
  /// An integer that is not negative.
  uint64_t count(std::optional<uint64_t> fallback = {}) const;
  double number(std::optional<double> fallback = {}) const;
  /// A number from 0 to 1e18, so that sums of prices stay finite.
  double price(std::optional<double> fallback = {}) const;

  /// Records a fault at this place.
  void fail(const Twine &message) const;

private:
  friend class JsonReader;
  JsonValue(JsonReader &reader, const Json *node, const Json *parent = nullptr,
            StringRef key = {})
      : reader(&reader), node(node), parent(parent), key(key) {}

  /// Whether the value is present and `fits`; otherwise a fault, unless it is
  /// absent and `optional`.
  bool expect(bool fits, bool optional, StringRef what) const;

  JsonReader *reader;
  const Json *node;
  /// Where an absent value would have been.
  const Json *parent;
  StringRef key;
};

class JsonReader {
public:
  /// `document` must outlive the reader and its values.
  explicit JsonReader(const Json &document) : document(document) {}

  JsonValue root() { return {*this, &document}; }
  /// The first fault, as "devices.GPU.launch: expected ...", or success.
  Error takeError();

private:
  friend class JsonValue;
  const Json &document;
  std::optional<std::string> fault;
};

} // namespace tac
