#include "tac/tflite/Schema.h"

#include <array>

namespace tac::tflite {
namespace {

using Fields = std::initializer_list<FieldSchema>;

constexpr FieldSchema scalar8{FieldSchema::Scalar, 1};
constexpr FieldSchema scalar32{FieldSchema::Scalar, 4};
constexpr FieldSchema scalar64{FieldSchema::Scalar, 8};
constexpr FieldSchema vector8{FieldSchema::Vector, 1};
constexpr FieldSchema vector16{FieldSchema::Vector, 2};
constexpr FieldSchema vector32{FieldSchema::Vector, 4};
constexpr FieldSchema vector64{FieldSchema::Vector, 8};
constexpr FieldSchema string{FieldSchema::String, 1};

constexpr FieldSchema table(const TableSchema &child) {
  return {FieldSchema::Table, 0, &child};
}
constexpr FieldSchema tables(const TableSchema &child) {
  return {FieldSchema::Tables, 4, &child};
}
constexpr FieldSchema oneOf(FieldSchema::UnionKind kind) {
  return {FieldSchema::Union, kind};
}

#define TABLE(name, ...)                                                       \
  constexpr Fields name##Fields = {__VA_ARGS__};                               \
  constexpr TableSchema name##Schema { name##Fields }

TABLE(customDetails, vector8);
TABLE(blockwise, scalar32, scalar32, scalar32);
TABLE(multiAxis, scalar32, scalar32, scalar32, vector32);
TABLE(index32, vector32);
TABLE(index16, vector16);
TABLE(index8, vector8);
TABLE(variant, vector32, scalar8, scalar8);
TABLE(externalGroup, string);
TABLE(externalBuffer, scalar32, scalar32, scalar64, scalar64, string);

using OptionsByTag = std::array<std::array<const tfl::OptionsTable *, 256>, 3>;

OptionsByTag indexOptions() {
  OptionsByTag byTag{};
  for (const tfl::OpInfo &op : tfl::allOps())
    byTag[op.options->unionNumber][op.options->tag] = op.options;
  return byTag;
}

} // namespace

TABLE(quantization, vector32, vector32, vector32, vector64, scalar8,
      oneOf(FieldSchema::Details), scalar32);
TABLE(dimension, scalar8, scalar32, scalar8, oneOf(FieldSchema::Index), scalar8,
      oneOf(FieldSchema::Index));
TABLE(sparsity, vector32, vector32, tables(dimensionSchema));
TABLE(tensor, vector32, scalar8, scalar32, string, table(quantizationSchema),
      scalar8, table(sparsitySchema), vector32, scalar8, tables(variantSchema),
      scalar32);
TABLE(operator, scalar32, vector32, vector32, scalar8,
      oneOf(FieldSchema::Options), vector8, scalar8, vector8, vector32,
      scalar64, scalar64, scalar8, oneOf(FieldSchema::Options2), scalar32);
TABLE(subgraph, tables(tensorSchema), vector32, vector32,
      tables(operatorSchema), string, scalar32);
TABLE(code, scalar8, string, scalar32, scalar32);
TABLE(buffer, vector8, scalar64, scalar64);
TABLE(metadata, string, scalar32);
TABLE(tensorMap, string, scalar32);
TABLE(signature, tables(tensorMapSchema), tables(tensorMapSchema), string,
      string, scalar32);
TABLE(model, scalar32, tables(codeSchema), tables(subgraphSchema), string,
      tables(bufferSchema), vector32, tables(metadataSchema),
      tables(signatureSchema), tables(externalGroupSchema),
      tables(externalBufferSchema));

FieldSchema TableSchema::operator[](size_t slot) const {
  if (options.empty())
    return fields[slot];
  using tfl::OptionField;
  switch (options[slot].type) {
  case OptionField::Int32:
  case OptionField::Float:
  case OptionField::Subgraph:
  case OptionField::SubgraphName:
    return scalar32;
  case OptionField::Int64:
    return scalar64;
  case OptionField::String:
    return string;
  case OptionField::Bytes:
  case OptionField::BoolList:
    return vector8;
  case OptionField::SubgraphList:
  case OptionField::Int32List:
  case OptionField::FloatList:
    return vector32;
  case OptionField::Int64List:
    return vector64;
  default:
    return scalar8;
  }
}

std::optional<TableSchema> unionMember(FieldSchema::UnionKind kind,
                                       uint8_t tag) {
  static constexpr TableSchema members[2][3] = {
      {customDetailsSchema, blockwiseSchema, multiAxisSchema},
      {index32Schema, index16Schema, index8Schema}};
  if (kind == FieldSchema::Details || kind == FieldSchema::Index)
    return tag >= 1 && tag <= 3 ? std::optional(members[kind][tag - 1])
                                : std::nullopt;
  static const OptionsByTag byTag = indexOptions();
  if (const tfl::OptionsTable *found =
          byTag[kind == FieldSchema::Options ? 1 : 2][tag])
    return TableSchema{{}, found->fields};
  return std::nullopt;
}

} // namespace tac::tflite
