#include "tac/tflite/OperatorCodes.h"

#include "tac/dialect/Ops.h"
#include "tac/dialect/Versions.h"

namespace tac::tflite {

/// The largest code that the deprecated field, an int8, can hold.
constexpr int32_t maxDeprecatedCode = 127;

OperatorCodes::OperatorCodes(TableBuilder &builder, const Source *source,
                             bool keepNumbers)
    : builder(builder) {
  if (source && keepNumbers)
    for (Table code : source->model().children(ModelSlot::OperatorCodes))
      copy(code);
  numbersKept = !tables.empty();
}

uint32_t OperatorCodes::numberOf(Table op, const Source &source) {
  if (numbersKept)
    return op.scalar<uint32_t>(OperatorSlot::Code);
  auto found = numbers.find(keyOf(source.codeOf(op)));
  return found != numbers.end() ? found->second : copy(source.codeOf(op));
}

uint32_t OperatorCodes::numberOf(Operation *op) {
  auto code = static_cast<int32_t>(tfl::kindOf(op));
  StringRef custom = tfl::wordOption(op, "custom_code");
  int32_t version = tfl::versionOf(op);
  auto [found, isNew] =
      numbers.try_emplace({code, custom, version}, tables.size());
  if (!isNew)
    return found->second;
  TableEdit table(builder, codeSchema);
  table
      .setScalar<int8_t>(CodeSlot::DeprecatedCode,
                         std::min(code, maxDeprecatedCode))
      .setScalar(CodeSlot::Code, code)
      .setScalar(CodeSlot::Version, version, 1);
  if (tfl::kindOf(op) == tfl::OpKind::Custom)
    table.setString(CodeSlot::CustomCode, custom);
  tables.push_back(table.finish());
  return found->second;
}

OperatorCodes::Key OperatorCodes::keyOf(Table code) {
  return {builtinCodeOf(code), code.bytes(CodeSlot::CustomCode),
          code.scalar<int32_t>(CodeSlot::Version, 1)};
}

uint32_t OperatorCodes::copy(Table code) {
  numbers.try_emplace(keyOf(code), tables.size());
  tables.push_back(builder.copy(code, codeSchema));
  return tables.size() - 1;
}

} // namespace tac::tflite
