// The layout of a .tflite file's tables, and typed access to verified ones.
#pragma once

#include "tac/dialect/OpInfo.h"

#include <flatbuffers/flatbuffers.h>

#include <cstring>

namespace tac::tflite {

constexpr StringLiteral fileIdentifier = "TFL3";
constexpr uint32_t schemaVersion = 3;

// The slots of each table that we look into.
// clang-format off
struct ModelSlot { enum : uint8_t { Version, OperatorCodes, Subgraphs, Description, Buffers, MetadataBuffer, Metadata, Signatures, ExternalBufferGroups, ExternalBuffers }; };
struct SubgraphSlot { enum : uint8_t { Tensors, Inputs, Outputs, Operators, Name }; };
struct TensorSlot { enum : uint8_t { Shape, Type, Buffer, Name, Quantization, IsVariable, Sparsity, ShapeSignature, HasRank, VariantTensors, ExternalBuffer }; };
struct QuantizationSlot { enum : uint8_t { Min, Max, Scale, ZeroPoint, DetailsTag, Details, Dimension }; };
struct BlockwiseSlot { enum : uint8_t { Scales, ZeroPoints, BlockSize, Dimensions }; };
struct SparsitySlot { enum : uint8_t { TraversalOrder, BlockMap, Dimensions }; };
struct DimensionSlot { enum : uint8_t { Format, DenseSize, SegmentsTag, Segments, IndicesTag, Indices }; };
struct OperatorSlot { enum : uint8_t { Code, Inputs, Outputs, OptionsTag, Options, CustomOptions, CustomOptionsFormat, MutatingInputs, Intermediates, LargeOptionsOffset, LargeOptionsSize, Options2Tag, Options2 }; };
struct CodeSlot { enum : uint8_t { DeprecatedCode, CustomCode, Version, Code }; };
struct BufferSlot { enum : uint8_t { Data, Offset, Size }; };
struct MetadataSlot { enum : uint8_t { Name, Buffer }; };
struct SignatureSlot { enum : uint8_t { Inputs, Outputs, Key, Tag, Subgraph }; };
struct TensorMapSlot { enum : uint8_t { Name, Tensor }; };
struct ExternalBufferSlot { enum : uint8_t { Id, Group, Offset, Length, Packing }; };
// clang-format on

/// The tags of quantisation details that name other tensors, and of the three
/// widths of sparse index.
enum DetailsTag : uint8_t { BlockwiseDetails = 2, MultiAxisDetails = 3 };
enum IndexTag : uint8_t { Int32Indices = 1, UInt16Indices, UInt8Indices };

struct TableSchema;

struct FieldSchema {
  enum Kind : uint8_t { Scalar, Vector, String, Table, Tables, Union };
  enum UnionKind : uint8_t { Details, Index, Options, Options2 };

  Kind kind;
  /// The bytes of a scalar or of a vector's element; for a union, its
  /// UnionKind. A union's tag is in the slot before it.
  uint8_t size = 0;
  const TableSchema *child = nullptr;
};

/// Either a table of the file's structure or an op's options.
struct TableSchema {
  ArrayRef<FieldSchema> fields;
  ArrayRef<tfl::OptionField> options = {};

  size_t size() const { return fields.size() + options.size(); }
  FieldSchema operator[](size_t slot) const;
};

extern const TableSchema modelSchema, subgraphSchema, tensorSchema,
    quantizationSchema, sparsitySchema, dimensionSchema, operatorSchema,
    codeSchema, bufferSchema, metadataSchema, signatureSchema, tensorMapSchema;

/// Nothing if the tag is newer than we know.
std::optional<TableSchema> unionMember(FieldSchema::UnionKind kind,
                                       uint8_t tag);

constexpr flatbuffers::voffset_t vtableOffset(size_t slot) {
  return 4 + 2 * slot;
}

class TableList;

/// A table that has been verified. A null one has every field absent.
class Table {
public:
  Table(const flatbuffers::Table *table = nullptr) : table(table) {}

  explicit operator bool() const { return table; }
  const flatbuffers::Table *get() const { return table; }
  const char *address() const { return reinterpret_cast<const char *>(table); }

  /// Where the field is stored; null if it is absent.
  const char *field(size_t slot) const {
    return table ? reinterpret_cast<const char *>(
                       table->GetAddressOf(vtableOffset(slot)))
                 : nullptr;
  }
  /// How many slots the writer of the file knew.
  size_t slotCount() const {
    return (flatbuffers::ReadScalar<uint16_t>(table->GetVTable()) - 4) / 2;
  }

  template <typename T>
  T scalar(size_t slot, T fallback = 0) const {
    if (const char *stored = field(slot))
      std::memcpy(&fallback, stored, sizeof(T));
    return fallback;
  }

  /// The bytes of a string, or of a vector whose elements have `elementSize`.
  StringRef bytes(size_t slot, size_t elementSize = 1) const {
    auto *vector = pointer<flatbuffers::Vector<char>>(slot);
    return vector ? StringRef(vector->data(), vector->size() * elementSize)
                  : StringRef();
  }

  /// Files guarantee an alignment of 4 only; use `copy` for wider elements.
  template <typename T = int32_t>
  ArrayRef<T> vector(size_t slot) const {
    static_assert(sizeof(T) <= 4);
    StringRef data = bytes(slot);
    return {reinterpret_cast<const T *>(data.data()), data.size()};
  }

  template <typename T>
  SmallVector<T, 1> copy(size_t slot) const {
    StringRef data = bytes(slot, sizeof(T));
    SmallVector<T, 1> result(data.size() / sizeof(T));
    llvm::copy(data, reinterpret_cast<char *>(result.data()));
    return result;
  }

  Table child(size_t slot) const { return pointer<flatbuffers::Table>(slot); }
  /// The table of a union, if its tag is `tag`.
  Table member(size_t slot, uint8_t tag) const {
    return tag && scalar<uint8_t>(slot - 1) == tag ? child(slot) : Table();
  }
  TableList children(size_t slot) const;

private:
  template <typename T>
  const T *pointer(size_t slot) const {
    return table ? table->GetPointer<const T *>(vtableOffset(slot)) : nullptr;
  }

  const flatbuffers::Table *table;
};

class TableList
    : public llvm::indexed_accessor_range<TableList, const uint32_t *, Table,
                                          Table, Table> {
public:
  using indexed_accessor_range::indexed_accessor_range;

  static Table dereference(const uint32_t *offsets, ptrdiff_t index) {
    return reinterpret_cast<const flatbuffers::Table *>(
        reinterpret_cast<const char *>(offsets + index) + offsets[index]);
  }
};

inline TableList Table::children(size_t slot) const {
  ArrayRef<uint32_t> offsets = vector<uint32_t>(slot);
  return {offsets.data(), 0, static_cast<ptrdiff_t>(offsets.size())};
}

} // namespace tac::tflite
