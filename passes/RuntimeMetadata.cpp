#include "tac/passes/RuntimeMetadata.h"

#include "tac/cost_models/MeasureWork.h"
#include "tac/dialect/Constants.h"
#include "tac/passes/Model.h"
#include "tac/passes/planning/OpPricer.h"
#include "tac/tflite/Metadata.h"

namespace tac {
namespace {

using tflite::vtableOffset;
using TableOffset = flatbuffers::Offset<flatbuffers::Table>;

constexpr float unsupportedCost = -1;

/// Every table of the file but an op's is one vector.
template <typename Element>
TableOffset tableOf(flatbuffers::FlatBufferBuilder &builder,
                    const std::vector<Element> &elements) {
  auto vector = builder.CreateVector(elements);
  flatbuffers::uoffset_t start = builder.StartTable();
  builder.AddOffset(vtableOffset(0), vector);
  return builder.EndTable(start);
}

Expected<TableOffset>
describeSubgraph(FuncOp function, JsonValue plan, const Target &target,
                 flatbuffers::FlatBufferBuilder &builder) {
  std::vector<uint8_t> devices;
  for (JsonValue partition : plan["partitions"].items()) {
    TAC_ASSIGN(unsigned device,
               target.profile.find(partition["device"].text()));
    devices.resize(devices.size() + partition["op_count"].count(), device);
  }
  Shapes shapes(function);
  std::vector<TableOffset> ops;
  for (Operation &op : function.front().without_terminator()) {
    if (tfl::isConstantOp(&op))
      continue;
    OpWork work = measureWork(&op, shapes);
    SmallVector<float> costs;
    for (unsigned device = 0; device < target.deviceCount(); ++device)
      costs.push_back(tfl::isWeightUnpacking(&op) ? 0
                      : hardwareRefusal(target, device, &op, shapes)
                          ? unsupportedCost
                          : target.hardware(device).opCost(&op, work));
    auto costVector = builder.CreateVector(costs.data(), costs.size());
    flatbuffers::uoffset_t start = builder.StartTable();
    builder.AddElement<int32_t>(vtableOffset(0), ops.size(), 0);
    builder.AddElement<uint8_t>(
        vtableOffset(1),
        ops.size() < devices.size() ? devices[ops.size()] : target.profile.host,
        0);
    builder.AddOffset(vtableOffset(2), costVector);
    ops.emplace_back(builder.EndTable(start));
  }
  return tableOf(builder, ops);
}

} // namespace

// Reading the written model back makes sure that the indices are its own.
Expected<std::string> makeRuntimeMetadata(StringRef bytes,
                                          const Target &target) {
  TAC_ASSIGN(Model model, Model::read(llvm::MemoryBuffer::getMemBuffer(
                              bytes, "model.tflite", false)));
  TAC_ASSIGN(
      Json plan,
      parseJson(
          model.source()->metadata(tflite::planMetadataName).value_or("{}")));
  JsonReader reader(plan);
  flatbuffers::FlatBufferBuilder builder;
  std::vector<TableOffset> subgraphs;
  for (auto [function, json] : llvm::zip(model.module().getOps<FuncOp>(),
                                         reader.root()["subgraphs"].items())) {
    TAC_ASSIGN(subgraphs.emplace_back(),
               describeSubgraph(function, json, target, builder));
  }
  TAC_TRY(reader.takeError());

  std::vector<flatbuffers::Offset<flatbuffers::String>> names;
  names.reserve(target.deviceCount());
  for (const Device &device : target.profile.devices)
    names.push_back(builder.CreateString(device.name));
  TableOffset hardwares = tableOf(builder, names);
  auto subgraphVector = builder.CreateVector(subgraphs);
  flatbuffers::uoffset_t start = builder.StartTable();
  builder.AddOffset(vtableOffset(0), hardwares);
  builder.AddOffset(vtableOffset(1), subgraphVector);
  builder.Finish(TableOffset(builder.EndTable(start)));
  return std::string(builder.GetBufferPointer(),
                     builder.GetBufferPointer() + builder.GetSize());
}

} // namespace tac
