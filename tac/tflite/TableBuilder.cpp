#include "tac/tflite/TableBuilder.h"

namespace tac::tflite {

TableBuilder::TableBuilder(const Source *source,
                           std::optional<Reference> unknownRegion)
    : builder(size_t{64} << 10), source(source), unknownRegion(unknownRegion) {
  // Only fields that are wanted reach the builder, whatever their value.
  builder.ForceDefaults(true);
}

Reference TableBuilder::addVector(StringRef bytes, size_t elementSize,
                                  size_t alignment) {
  builder.PreAlign(bytes.size(), std::max(alignment, elementSize));
  builder.StartVector(bytes.size() / elementSize, elementSize);
  builder.PushBytes(bytes.bytes_begin(), bytes.size());
  return builder.EndVector(bytes.size() / elementSize);
}

Reference TableBuilder::addString(StringRef text) {
  return builder.CreateString(text.data(), text.size()).o;
}

uint32_t TableBuilder::offsetTo(Reference target) {
  builder.Align(sizeof(uint32_t));
  return builder.GetSize() + sizeof(uint32_t) - target;
}

Reference TableBuilder::addTables(ArrayRef<Reference> tables) {
  builder.StartVector(tables.size(), sizeof(uint32_t));
  for (Reference table : llvm::reverse(tables))
    builder.PushElement(offsetTo(table));
  return builder.EndVector(tables.size());
}

Reference TableBuilder::copy(Table table, const TableSchema &schema) {
  return TableEdit(*this, schema, table).finish();
}

std::optional<Reference>
TableBuilder::inUnknownRegion(const char *address) const {
  if (!unknownRegion || address < source->unknownRegion().begin() ||
      address >= source->unknownRegion().end())
    return std::nullopt;
  return *unknownRegion - (address - source->unknownRegion().begin());
}

llvm::MutableArrayRef<uint8_t> TableBuilder::finish(Reference root) {
  builder.TrackMinAlign(16);
  builder.Finish(flatbuffers::Offset<flatbuffers::Table>(root),
                 fileIdentifier.str().c_str());
  return {builder.GetBufferPointer(), builder.GetSize()};
}

Table TableBuilder::tableAt(Reference table) const {
  return reinterpret_cast<const flatbuffers::Table *>(
      builder.GetBufferPointer() + builder.GetSize() - table);
}

TableEdit &TableEdit::setInts(size_t slot, ArrayRef<int32_t> values) {
  if (original && original.vector(slot) == values)
    return *this;
  return setReference(slot, builder.addVector(values));
}

TableEdit &TableEdit::setString(size_t slot, StringRef text) {
  return setReference(slot, builder.addString(text));
}

TableEdit &TableEdit::setReference(size_t slot, Reference target) {
  fields.push_back({static_cast<uint16_t>(slot), 4, true, target});
  return *this;
}

TableEdit &TableEdit::clear(size_t slot) {
  if (original.field(slot))
    fields.push_back({static_cast<uint16_t>(slot), 0, false, 0});
  return *this;
}

void TableEdit::copyScalar(size_t slot, size_t size) {
  Field field{static_cast<uint16_t>(slot), static_cast<uint8_t>(size), false,
              0};
  std::memcpy(&field.value, original.field(slot), size);
  fields.push_back(field);
}

void TableEdit::copyField(size_t slot) {
  FieldSchema field = schema[slot];
  switch (field.kind) {
  case FieldSchema::Scalar:
    return copyScalar(slot, field.size);
  case FieldSchema::String:
    setString(slot, original.bytes(slot));
    return;
  case FieldSchema::Vector:
    // Kernels read options and quantisation details in place, as structs.
    setReference(slot, builder.addVector(original.bytes(slot, field.size),
                                         field.size, field.size == 1 ? 16 : 4));
    return;
  case FieldSchema::Table:
    setReference(slot, builder.copy(original.child(slot), *field.child));
    return;
  case FieldSchema::Tables: {
    SmallVector<Reference> copies;
    for (Table child : original.children(slot))
      copies.push_back(builder.copy(child, *field.child));
    setReference(slot, builder.addTables(copies));
    return;
  }
  case FieldSchema::Union:
    if (auto tag = original.scalar<uint8_t>(slot - 1))
      setReference(
          slot,
          builder.copy(
              original.child(slot),
              unionMember(static_cast<FieldSchema::UnionKind>(field.size), tag)
                  .value_or(TableSchema())));
  }
}

/// Needed only in a table that has to change. The field's size is the room that
/// it has, and it is an offset if it leads to a place beyond the table that an
/// object can start at.
void TableEdit::copyUnknownField(size_t slot) {
  const char *field = original.field(slot);
  const char *tableEnd =
      original.address() +
      flatbuffers::ReadScalar<uint16_t>(original.get()->GetVTable() + 2);
  size_t room = tableEnd - field;
  for (size_t other = 0; other < original.slotCount(); ++other)
    if (const char *next = original.field(other); next && next > field)
      room = std::min<size_t>(room, next - field);
  size_t size = std::min<size_t>(
      {llvm::bit_floor(room), 8,
       llvm::MinAlign(8, field - builder.source->bytes().data())});

  // An offset may be followed by four bytes of padding.
  uint64_t value = 0;
  std::memcpy(&value, field, size);
  if (size >= 4 && value % 4 == 0 && value <= INT32_MAX &&
      field + value >= tableEnd)
    if (std::optional<Reference> target =
            builder.inUnknownRegion(field + value)) {
      setReference(slot, *target);
      return;
    }
  copyScalar(slot, size);
}

Reference TableEdit::finish() {
  if (original && builder.unknownRegion && !changed() &&
      builder.source->isUnknown(original))
    return *builder.inUnknownRegion(original.address());

  uint64_t edited = 0;
  for (const Field &field : fields)
    edited |= uint64_t{1} << field.slot;
  for (size_t slot = 0, count = original ? original.slotCount() : 0;
       slot < count; ++slot) {
    if (!original.field(slot))
      continue;
    if (slot >= schema.size()) {
      if (builder.unknownRegion)
        copyUnknownField(slot);
    } else if (!(edited >> slot & 1)) {
      copyField(slot);
    }
  }

  // The widest fields go first, which needs the least padding.
  flatbuffers::FlatBufferBuilder &out = builder.builder;
  flatbuffers::uoffset_t start = out.StartTable();
  auto addFields = [&]<typename T>(T) {
    for (const Field &field : fields)
      if (field.size == sizeof(T))
        out.AddElement<T>(
            vtableOffset(field.slot),
            field.isReference ? builder.offsetTo(field.value) : field.value, 0);
  };
  addFields(uint64_t{});
  addFields(uint32_t{});
  addFields(uint16_t{});
  addFields(uint8_t{});
  return out.EndTable(start);
}

} // namespace tac::tflite
