#include "tac/dialect/Elements.h"

#include "tac/dialect/Dialect.h"
#include "tac/dialect/Types.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "llvm/Support/Endian.h"

namespace tac::tfl {
namespace {

using mlir::DenseElementsAttr;

/// A few characters of text can ask for a splat of any size.
constexpr uint64_t maxExpandedBytes = uint64_t{1} << 30;
constexpr StringLiteral elidedName = "__elided__";

Error elidedError() {
  return makeError("its data was elided when the text was printed");
}

/// A count, then count + 1 offsets from the start, then the characters.
std::string encodeStrings(DenseElementsAttr attribute) {
  auto strings = attribute.getValues<StringRef>();
  SmallVector<uint32_t> header = {static_cast<uint32_t>(strings.size())};
  header.push_back((strings.size() + 2) * sizeof(uint32_t));
  for (StringRef string : strings)
    header.push_back(header.back() + string.size());
  std::string bytes(reinterpret_cast<const char *>(header.data()),
                    header.size_in_bytes());
  for (StringRef string : strings)
    bytes += string;
  return bytes;
}

mlir::ElementsAttr decodeStrings(RankedTensorType type, StringRef bytes) {
  uint64_t count = elementCount(type.getShape());
  auto word = [&](size_t position) {
    return llvm::support::endian::read32le(bytes.data() + 4 * position);
  };
  if (bytes.size() < 8 || bytes.size() / 4 - 2 < count || word(0) != count)
    return nullptr;
  SmallVector<StringRef> strings;
  for (size_t i = 1; i <= count; ++i)
    strings.push_back(bytes.slice(word(i), word(i + 1)));
  return DenseElementsAttr::get(type, strings);
}

/// The file gives a boolean a byte, and packs smaller integers low bits first.
std::string encodeNarrow(DenseElementsAttr attribute, unsigned bits,
                         size_t size) {
  std::string bytes(size, 0);
  for (auto [i, value] : llvm::enumerate(attribute.getValues<llvm::APInt>()))
    bytes[i * bits / 8] |= value.getZExtValue() << (i * bits % 8);
  return bytes;
}

mlir::ElementsAttr decodeNarrow(RankedTensorType type, unsigned bits,
                                StringRef bytes) {
  unsigned width = type.getElementTypeBitWidth();
  std::vector<llvm::APInt> values;
  for (size_t i = 0, count = type.getNumElements(); i < count; ++i) {
    unsigned value = bytes.bytes_begin()[i * bits / 8] >> (i * bits % 8) &
                     llvm::maskTrailingOnes<unsigned>(bits);
    values.emplace_back(width, width == 1 ? value != 0 : value);
  }
  return DenseElementsAttr::get(type, values);
}

bool isNarrow(ElementType element) {
  return element == ElementType::Bool || bitWidthOf(element) < 8;
}

Expected<StringRef> encodeDense(DenseElementsAttr dense, std::string &storage) {
  ElementType element = elementTypeOf(dense.getType());
  uint64_t count = elementCount(dense.getType().getShape());
  StringRef raw(dense.getRawData().data(), dense.getRawData().size());
  bool isText = isa<mlir::DenseStringElementsAttr>(dense);
  if (isText != (element == ElementType::String) ||
      (!isText && bitWidthOf(element) == 0))
    return makeError("a .tflite file cannot store its type of element");
  uint64_t size = byteSize(element, count);
  if (isText && dense.isSplat())
    size = llvm::SaturatingMultiplyAdd<uint64_t>(
        count, dense.getSplatValue<StringRef>().size(), size);
  if (dense.isSplat() && size > maxExpandedBytes)
    return makeError(
        "one repeated value would fill {0} bytes; the limit is {1}", size,
        maxExpandedBytes);

  if (isText) {
    storage = encodeStrings(dense);
  } else if (isNarrow(element)) {
    storage = encodeNarrow(dense, bitWidthOf(element), size);
  } else if (raw.size() == size) {
    return raw;
  } else {
    storage.clear();
    storage.reserve(size);
    for (uint64_t i = 0; i < count; ++i)
      storage += raw;
  }
  return storage;
}

} // namespace

Expected<StringRef> encodeElements(Attribute attribute, std::string &storage) {
  if (auto mapped = dyn_cast<MappedBytesAttr>(attribute))
    return mapped.getBytes();
  if (auto dense = dyn_cast<DenseElementsAttr>(attribute))
    return encodeDense(dense, storage);
  if (auto bytes = dyn_cast<ConstBytesAttr>(attribute)) {
    if (bytes.getBytes() == elidedName)
      return elidedError();
    return bytes.getBytes();
  }
  auto resource = dyn_cast<mlir::DenseResourceElementsAttr>(attribute);
  if (!resource)
    return makeError("its data is in a form that we cannot read");
  mlir::AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  if (!blob)
    return elidedError();
  return StringRef(blob->getData().data(), blob->getData().size());
}

mlir::ElementsAttr decodeElements(RankedTensorType type, StringRef bytes) {
  ElementType element = elementTypeOf(type);
  if (element == ElementType::String)
    return decodeStrings(type, bytes);
  uint64_t size = byteSize(element, elementCount(type.getShape()));
  if (bitWidthOf(element) == 0 || bytes.size() < size)
    return nullptr;
  if (isNarrow(element))
    return decodeNarrow(type, bitWidthOf(element), bytes);
  return DenseElementsAttr::getFromRawBuffer(type,
                                             ArrayRef(bytes.begin(), size));
}

mlir::ElementsAttr elidedElements(RankedTensorType type) {
  auto &manager =
      mlir::DenseResourceElementsHandle::getManagerInterface(type.getContext());
  return mlir::DenseResourceElementsAttr::get(type, manager.insert(elidedName));
}

} // namespace tac::tfl
