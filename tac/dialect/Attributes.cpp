#include "tac/dialect/Dialect.h"

#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/TypeSwitch.h"

namespace tac::tfl {
namespace {

using mlir::AsmParser;
using mlir::AsmPrinter;
using mlir::ParseResult;

ParseResult parseWord(AsmParser &parser, std::string &word) {
  return parser.parseKeywordOrString(&word);
}

void printWord(AsmPrinter &printer, StringRef word) {
  printer.printKeywordOrString(word);
}

ParseResult parseHexBytes(AsmParser &parser, std::string &bytes) {
  llvm::SMLoc start = parser.getCurrentLocation();
  std::string text;
  if (parser.parseString(&text))
    return mlir::failure();
  if (!StringRef(text).starts_with("0x"))
    bytes = text;
  else if (!llvm::tryGetFromHex(StringRef(text).drop_front(2), bytes))
    return parser.emitError(start, "expected hexadecimal digits after 0x");
  return mlir::success();
}

void printHexBytes(AsmPrinter &printer, StringRef bytes) {
  printer << "\"0x" << llvm::toHex(bytes) << '"';
}

ParseResult parseIntList(AsmParser &parser, SmallVector<int32_t> &list) {
  return parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
    return parser.parseInteger(list.emplace_back());
  });
}

void printIntList(AsmPrinter &printer, ArrayRef<int32_t> list) {
  printer << '[';
  llvm::interleaveComma(list, printer);
  printer << ']';
}

} // namespace
} // namespace tac::tfl

#define GET_ATTRDEF_CLASSES
#include "tac/generated/Attributes.cpp.inc"
#define GET_TYPEDEF_CLASSES
#include "tac/generated/Types.cpp.inc"

namespace tac::tfl {

Attribute MappedBytesAttr::parse(AsmParser &parser, Type) {
  parser.emitError(parser.getNameLoc(),
                   "these weights stayed in the file that the IR was read "
                   "from; write it with -o FILE.mlir to include them");
  return {};
}

void MappedBytesAttr::print(AsmPrinter &printer) const {
  printer << '<' << getSize() << '>';
}

void TflDialect::registerAttributesAndTypes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "tac/generated/Attributes.cpp.inc"
      >();
  addTypes<ControlType, UnknownElementType>();
}

Attribute TflDialect::parseAttribute(mlir::DialectAsmParser &parser,
                                     Type type) const {
  StringRef keyword;
  Attribute attribute;
  if (!generatedAttributeParser(parser, &keyword, type, attribute).has_value())
    parser.emitError(parser.getNameLoc(), "unknown tfl attribute ") << keyword;
  return attribute;
}

void TflDialect::printAttribute(Attribute attribute,
                                mlir::DialectAsmPrinter &printer) const {
  std::ignore = generatedAttributePrinter(attribute, printer);
}

Type TflDialect::parseType(mlir::DialectAsmParser &parser) const {
  StringRef keyword;
  Type type;
  if (!generatedTypeParser(parser, &keyword, type).has_value())
    parser.emitError(parser.getNameLoc(), "unknown tfl type ") << keyword;
  return type;
}

void TflDialect::printType(Type type, mlir::DialectAsmPrinter &printer) const {
  std::ignore = generatedTypePrinter(type, printer);
}

} // namespace tac::tfl
