// Building tables, as edited copies of a source's or from nothing.
#pragma once

#include "tac/tflite/Source.h"

namespace tac::tflite {

/// The position of an object, as its distance before the end of the tables that
/// are being built. Negative for what follows them in the file.
using Reference = int64_t;

class TableBuilder {
public:
  /// `unknownRegion` is where the source's region of that name will be. Without
  /// it, whatever is newer than we know is left out.
  TableBuilder(const Source *source, std::optional<Reference> unknownRegion);

  Reference addVector(StringRef bytes, size_t elementSize,
                      size_t alignment = 4);
  template <typename T>
  Reference addVector(ArrayRef<T> values) {
    return addVector({reinterpret_cast<const char *>(values.data()),
                      values.size() * sizeof(T)},
                     sizeof(T));
  }
  Reference addString(StringRef text);
  Reference addTables(ArrayRef<Reference> tables);
  /// Copies a table and all that is below it.
  Reference copy(Table table, const TableSchema &schema);

  /// Where a byte of the source will be, if it is in the unknown region.
  std::optional<Reference> inUnknownRegion(const char *address) const;

  /// Ends the flatbuffer. Its size is a multiple of 16.
  llvm::MutableArrayRef<uint8_t> finish(Reference root);
  /// A table of the finished flatbuffer.
  Table tableAt(Reference table) const;

private:
  friend class TableEdit;
  uint32_t offsetTo(Reference target);

  flatbuffers::FlatBufferBuilder builder;
  const Source *source;
  std::optional<Reference> unknownRegion;
};

/// A table that starts as `original`, which may be null, and takes changes.
class TableEdit {
public:
  TableEdit(TableBuilder &builder, const TableSchema &schema,
            Table original = {})
      : builder(builder), schema(schema), original(original) {}

  /// Setting what the original already holds is no change.
  template <typename T>
  TableEdit &setScalar(size_t slot, T value, T fallback = 0) {
    if (original.scalar<T>(slot, fallback) == value)
      return *this;
    int64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(T));
    fields.push_back({static_cast<uint16_t>(slot), sizeof(T), false, bits});
    return *this;
  }
  TableEdit &setInts(size_t slot, ArrayRef<int32_t> values);
  TableEdit &setString(size_t slot, StringRef text);
  TableEdit &setReference(size_t slot, Reference target);
  TableEdit &clear(size_t slot);

  bool changed() const { return !fields.empty(); }
  Reference finish();

private:
  struct Field {
    uint16_t slot;
    /// 0 leaves the field out.
    uint8_t size;
    bool isReference;
    int64_t value;
  };
  void copyField(size_t slot);
  void copyUnknownField(size_t slot);
  void copyScalar(size_t slot, size_t size);

  TableBuilder &builder;
  TableSchema schema;
  Table original;
  SmallVector<Field, 16> fields;
};

} // namespace tac::tflite
