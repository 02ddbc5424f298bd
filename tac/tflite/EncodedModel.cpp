#include "tac/tflite/EncodedModel.h"

#include "llvm/Support/MathExtras.h"

namespace tac::tflite {

void EncodedModel::append(StringRef bytes) {
  totalSize += bytes.size();
  if (!bytes.empty())
    pieces.push_back(bytes);
}

void EncodedModel::append(EncodedModel rest) {
  totalSize += rest.totalSize;
  llvm::append_range(pieces, rest.pieces);
  storage.splice(storage.end(), rest.storage);
}

void EncodedModel::align(uint64_t alignment, uint64_t remainder) {
  static constexpr char zeros[64] = {};
  uint64_t target = llvm::alignTo(totalSize, alignment, remainder);
  while (totalSize < target)
    append({zeros, std::min<uint64_t>(target - totalSize, sizeof(zeros))});
}

void EncodedModel::writeTo(raw_ostream &out) const {
  for (StringRef piece : pieces)
    out << piece;
}

} // namespace tac::tflite
