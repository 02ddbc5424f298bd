#include "tac/cost_models/PackedNumbers.h"

#include <charconv>
#include <cmath>

namespace tac {
namespace {

constexpr size_t longestNumber = 32;

bool consumeNumber(StringRef &text, double &number) {
  auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  text = text.drop_front(end - text.begin());
  return error == std::errc() && std::abs(number) <= 1e18 &&
         (text.empty() || text.consume_front(' '));
}

} // namespace

double rounded(double value) {
  char text[longestNumber];
  char *end = std::to_chars(std::begin(text), std::end(text), value,
                            std::chars_format::scientific, 2)
                  .ptr;
  std::from_chars(text, end, value);
  return value;
}

std::string packNumbers(ArrayRef<double> numbers) {
  std::string packed;
  for (double number : numbers) {
    char text[longestNumber];
    if (!packed.empty())
      packed += ' ';
    packed.append(
        text,
        std::to_chars(std::begin(text), std::end(text), rounded(number)).ptr);
  }
  return packed;
}

void unpackNumbers(JsonValue json, llvm::MutableArrayRef<double> numbers) {
  StringRef text = json.text();
  auto consume = [&](double &number) {
    text = text.ltrim(' ');
    return consumeNumber(text, number);
  };
  if (llvm::all_of(numbers, consume) && text.ltrim(' ').empty())
    return;
  json.fail("expected " + Twine(numbers.size()) +
            " numbers with spaces between them");
  llvm::fill(numbers, 0);
}

} // namespace tac
