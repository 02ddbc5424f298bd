#include "tac/support/TextProto.h"

#include "llvm/ADT/StringExtras.h"

namespace tac {
namespace {

constexpr unsigned maxDepth = 32;
constexpr size_t maxFields = 1000;

class TextProtoParser {
public:
  explicit TextProtoParser(StringRef text) : text(text), rest(text) {}

  /// Reads fields up to `closer`, which is empty at the top level.
  Expected<Json> parseMessage(StringRef closer, unsigned depth) {
    if (depth > maxDepth)
      return fail("nested too deeply");
    Json message = Json::object();
    while (closer.empty() ? !skipBlanks().empty() : !eat(closer)) {
      TAC_ASSIGN(std::string name, parseName());
      if (message.size() == maxFields)
        return fail("too many different fields");
      eat(":");
      bool isList = eat("[");
      while (!isList || !eat("]")) {
        TAC_ASSIGN(Json value, parseValue(depth));
        add(message[name], std::move(value));
        if (!isList)
          break;
        eat(",");
      }
      if (!eat(","))
        eat(";");
    }
    return message;
  }

private:
  static void add(Json &field, Json value) {
    if (field.is_null()) {
      field = std::move(value);
      return;
    }
    if (!field.is_array())
      field = Json::array({std::move(field)});
    field.push_back(std::move(value));
  }

  StringRef skipBlanks() {
    while ((rest = rest.ltrim()).starts_with("#"))
      rest = rest.split('\n').second;
    return rest;
  }

  bool eat(StringRef token) {
    skipBlanks();
    return rest.consume_front(token);
  }

  Error fail(const Twine &why) const {
    return makeError("line {0}: {1}",
                     text.drop_back(rest.size()).count('\n') + 1, why.str());
  }

  Expected<std::string> parseWord(StringRef expected) {
    StringRef word = skipBlanks().take_while([](char c) {
      return llvm::isAlnum(c) || StringRef("_.+-/").contains(c);
    });
    if (word.empty())
      return fail(
          "expected " + expected + ", found " +
          (rest.empty() ? Twine("the end") : "'" + rest.take_front() + "'"));
    rest = rest.drop_front(word.size());
    return word.str();
  }

  /// An extension, or the type inside an Any, is named in brackets.
  Expected<std::string> parseName() {
    bool bracketed = eat("[");
    TAC_ASSIGN(std::string name, parseWord("the name of a field"));
    if (bracketed && !eat("]"))
      return fail("expected ']'");
    return name;
  }

  Error parseEscape(std::string &result) {
    StringRef letters = "abfnrtv\\'\"?", meanings = "\a\b\f\n\r\t\v\\'\"?";
    if (size_t known = letters.find(rest.take_front());
        !rest.empty() && known != StringRef::npos) {
      result += meanings[known];
      rest = rest.drop_front();
      return Error::success();
    }
    unsigned radix = rest.consume_front("x") ? 16 : 8;
    StringRef digits =
        rest.take_front(radix == 16 ? 2 : 3).take_while([&](char c) {
          return llvm::hexDigitValue(c) < radix;
        });
    uint8_t byte = 0;
    if (digits.getAsInteger(radix, byte))
      return fail("unknown escape in a string; a backslash is written \\\\");
    result += static_cast<char>(byte);
    rest = rest.drop_front(digits.size());
    return Error::success();
  }

  /// Strings that follow one another are one.
  Expected<std::string> parseStrings() {
    std::string result;
    while (skipBlanks().starts_with("\"") || rest.starts_with("'")) {
      StringRef quote = rest.take_front();
      for (rest = rest.drop_front(); !rest.consume_front(quote);) {
        if (rest.empty() || rest.front() == '\n')
          return fail("a string is not closed");
        char next = rest.front();
        rest = rest.drop_front();
        if (next == '\\')
          TAC_TRY(parseEscape(result));
        else
          result += next;
      }
    }
    return result;
  }

  Expected<Json> parseValue(unsigned depth) {
    if (eat("{"))
      return parseMessage("}", depth + 1);
    if (eat("<"))
      return parseMessage(">", depth + 1);
    bool quoted = rest.starts_with("\"") || rest.starts_with("'");
    TAC_ASSIGN(std::string value,
               quoted ? parseStrings() : parseWord("a value"));
    return Json(std::move(value));
  }

  StringRef text, rest;
};

} // namespace

Expected<Json> parseTextProto(StringRef text) {
  return TextProtoParser(text).parseMessage("", 0);
}

} // namespace tac
