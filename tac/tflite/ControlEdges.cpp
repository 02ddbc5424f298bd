#include "tac/tflite/ControlEdges.h"

#include "llvm/Support/LEB128.h"

namespace tac::tflite {

constexpr uint64_t formatVersion = 1;

std::optional<ControlEdges> decodeControlEdges(StringRef bytes,
                                               size_t subgraphs) {
  const uint8_t *next = bytes.bytes_begin();
  const char *fault = nullptr;
  auto read = [&] {
    return fault ? 0
                 : llvm::decodeULEB128AndInc(next, bytes.bytes_end(), &fault);
  };
  auto readZigzag = [&]() -> int32_t {
    uint64_t value = read();
    return (value >> 1) ^ -(value & 1);
  };
  if (read() != formatVersion || read() != subgraphs)
    return std::nullopt;
  ControlEdges edges(subgraphs);
  for (auto &list : edges)
    for (uint64_t count = read(); count > 0 && !fault; --count) {
      int32_t first = readZigzag();
      list.emplace_back(first, readZigzag());
    }
  return fault ? std::nullopt : std::optional(std::move(edges));
}

std::string encodeControlEdges(const ControlEdges &edges) {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::encodeULEB128(formatVersion, out);
  llvm::encodeULEB128(edges.size(), out);
  for (const auto &list : edges) {
    llvm::encodeULEB128(list.size(), out);
    for (auto [first, second] : list)
      for (uint64_t index : {first, second})
        llvm::encodeULEB128(index << 1, out);
  }
  return bytes;
}

} // namespace tac::tflite
