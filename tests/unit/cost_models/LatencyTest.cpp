#include "cost_models/Work.h"

#include <cmath>
#include <filesystem>

namespace tac::test {
namespace {

using testing::AllOf;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;
using tfl::OpKind;

Expected<std::unique_ptr<LatencyModel>> parseModel(StringRef text) {
  return modelOf(valueOf(parseJson(text)));
}

std::filesystem::path pricesFolder() {
  return std::filesystem::path(__FILE__).parent_path() /
         "../../../configs/prices";
}

std::unique_ptr<LatencyModel> shipped(const std::string &profile,
                                      const std::string &device) {
  Json config =
      valueOf(readJsonFile((pricesFolder() / (profile + ".json")).string()));
  return valueOf(modelOf(config["devices"][device]["latency"]));
}

OpWork withType(OpWork work, NumericType type) {
  work.type = type;
  return work;
}

OpWork fused(OpWork work) {
  work.fusesIntoProducer = true;
  return work;
}

TEST(LatencyTest, RooflineTakesTheLongerOfArithmeticAndTraffic) {
  auto model = valueOf(parseModel(R"({"model": "roofline", "per_op": 5,
      "giga_ops_per_s": {"float": 2, "int8": 8}, "gigabytes_per_s": 12,
      "classes": {"transcendental": {"giga_ops_per_s": 0.1}},
      "ops": {"tfl.tanh": {"per_op": 50}}})"));
  OpWork heavy = conv(32, 64, 64, 3);
  EXPECT_DOUBLE_EQ(model->predict(heavy), 5 + heavy.arithmetic / 2e3);
  EXPECT_DOUBLE_EQ(model->predict(withType(heavy, NumericType::Int8)),
                   5 + heavy.arithmetic / 8e3);
  EXPECT_DOUBLE_EQ(model->predict(withType(heavy, NumericType::Int16)),
                   model->predict(heavy));
  EXPECT_DOUBLE_EQ(model->predict(add({1000})), 5 + 1);
  EXPECT_DOUBLE_EQ(model->predict(unary(OpKind::Exp, {1000})), 5 + 10);
  EXPECT_DOUBLE_EQ(model->predict(unary(OpKind::Tanh, {1500})), 50 + 1);
}

TEST(LatencyTest, OnlyADeviceThatFusesSparesAnElementwiseOpItsKernel) {
  Json json = {{"model", "roofline"}, {"per_op", 5}, {"giga_ops_per_s", 1}};
  EXPECT_DOUBLE_EQ(valueOf(modelOf(json))->predict(fused(add({1000}))), 6);
  json["fuses_elementwise"] = true;
  auto model = valueOf(modelOf(json));
  EXPECT_DOUBLE_EQ(model->predict(fused(add({1000}))), 1);
  EXPECT_DOUBLE_EQ(model->predict(add({1000})), 6);
  EXPECT_DOUBLE_EQ(model->predict(fused(unary(OpKind::Softmax, {1000}))), 10);
}

TEST(LatencyTest, AMeasuredOpBeatsTheFormula) {
  auto model = valueOf(parseModel(R"({"model": "roofline", "giga_ops_per_s": 1,
      "scale": 2, "measured": [["add", "float", 2000, 1000, 1000, 1, 1, 1, 21]]})"));
  EXPECT_DOUBLE_EQ(model->predict(add({1000})), 42);
  EXPECT_DOUBLE_EQ(model->predict(add({2000})), 4);
  EXPECT_DOUBLE_EQ(model->predict(withType(add({1000}), NumericType::Int8)), 2);
}

TEST(LatencyTest, AMeasuredRowIsForItsVariantOrElseForAll) {
  auto model = valueOf(parseModel(R"({"model": "roofline", "giga_ops_per_s": 1,
      "measured": [["ADD", "float", 2000, 1000, 1000, 1, 1, 1, 21],
                   ["ADD", "float", 2000, 1000, 1000, 1, 1, 1, 50, "ADD float16"],
                   ["ADD", "float", 4000, 2000, 2000, 1, 1, 1, 70, "ADD float16"]]})"));
  auto time = [&](int64_t size, const char *variant) {
    OpWork work = add({size});
    work.variant = variant;
    return model->predict(work);
  };
  EXPECT_DOUBLE_EQ(time(1000, "ADD float16"), 50);
  EXPECT_DOUBLE_EQ(time(1000, "ADD float32"), 21);
  EXPECT_DOUBLE_EQ(time(2000, "ADD float32"), 2);
}

TEST(LatencyTest, FaultsGiveTheirPath) {
  for (
      const auto &[text, fault] :
      std::initializer_list<std::pair<StringRef, std::string>>{
          {R"({"model": "linear"})", "model: expected one of roofline"},
          {R"({"model": "roofline"})", "giga_ops_per_s: missing"},
          {R"({"model": "roofline", "giga_ops_per_s": 0})", "above zero"},
          {R"({"model": "roofline", "giga_ops_per_s": {}})", "at least one"},
          {R"({"model": "roofline", "giga_ops_per_s": 1, "per_opp": 1})",
           "did you mean 'per_op'"},
          {R"({"model": "roofline", "giga_ops_per_s": 1, "ops": {"CONV2D": {}}})",
           "ops.CONV2D: unknown op 'CONV2D'; did you mean 'CONV_2D'"},
          {R"({"model": "counts", "other_ops": 1, "measured": [["ADD", 3]]})",
           "measured[0]: expected [op"},
          {R"({"model": "fitted"})", "costs: expected the costs"},
          {R"({"model": "fitted", "costs": {"float": {"pointwise": "1 2"}}})",
           "costs.float.pointwise: expected 10 numbers"}})
    EXPECT_THAT(messageOf(parseModel(text)), HasSubstr(fault));
}

TEST(LatencyTest, TensorFlowsPrices) {
  auto cpu = shipped("tensorflow-tac", "CPU");
  auto gpu = shipped("tensorflow-tac", "GPU");
  EXPECT_EQ(cpu->predict(conv(32, 3, 16, 3)), 32 * 32 * 16 * 55);
  EXPECT_EQ(cpu->predict(unary(OpKind::Reshape, {200})), 100);
  EXPECT_FLOAT_EQ(cpu->predict(withType(add({1000}), NumericType::Int8)), 300);
  EXPECT_EQ(cpu->predict(unary(OpKind::Tanh, {8})), 1e6);
  EXPECT_FLOAT_EQ(gpu->predict(add({1000})), 200);
  EXPECT_EQ(gpu->predict(unary(OpKind::Tanh, {8})), 0);
  OpWork unknown = add({8});
  unknown.assumedShape = true;
  EXPECT_EQ(gpu->predict(unknown), 10000);
  EXPECT_FLOAT_EQ(shipped("tensorflow-tac", "NNAPI")->predict(unknown), 2000);
}

/// Bounds that hold for any phone's processor, on ops unlike any in the fits.
void expectSensible(const LatencyModel &model, NumericType type) {
  auto time = [&](const OpWork &work) {
    return model.predict(withType(work, type));
  };
  auto gigaOpsPerSecond = [&](const OpWork &work) {
    return work.arithmetic / time(work) / 1e3;
  };
  OpWork attention = workOf({OpKind::BatchMatMul,
                             {{{12, 384, 64}}, {{12, 64, 384}}},
                             {{{12, 384, 384}}}});
  for (const OpWork &work :
       {conv(2048, 256, 256, 3), fullyConnected(384, 768, 3072),
        fullyConnected(4096, 4096, 16384), attention})
    EXPECT_THAT(gigaOpsPerSecond(work), AllOf(Gt(1), Lt(1e5)));
  EXPECT_THAT(time(conv(1, 1, 1, 1)), AllOf(Gt(0.1), Lt(500)));
  EXPECT_TRUE(std::isfinite(time(conv(1 << 30, 1 << 20, 1 << 20, 3))));

  for (OpKind kind :
       {OpKind::Relu, OpKind::Gelu, OpKind::Softmax, OpKind::Transpose,
        OpKind::Reshape, OpKind::Pad, OpKind::Custom}) {
    SCOPED_TRACE(tfl::infoOf(kind).name.str());
    double tiny = time(unary(kind, {1}));
    double large = time(unary(kind, {12, 384, 384}));
    EXPECT_THAT(tiny, AllOf(Gt(0.02), Lt(200)));
    EXPECT_THAT(large * 1e3 / (12 * 384 * 384), AllOf(Gt(0.002), Lt(50)))
        << "ns an element";
    EXPECT_THAT(time(unary(kind, {1200, 384, 384})) / large,
                AllOf(Gt(30), Lt(300)));
  }
}

TEST(LatencyTest, ShippedPricesStaySensibleFarFromTheirData) {
  size_t devices = 0;
  for (const auto &file :
       std::filesystem::recursive_directory_iterator(pricesFolder())) {
    if (!file.is_regular_file() || file.path().stem() == "tensorflow-tac")
      continue;
    Json config = valueOf(readJsonFile(file.path().string()));
    for (const auto &device : config["devices"].items()) {
      SCOPED_TRACE(file.path().string() + " " + device.key());
      auto model = valueOf(modelOf(device.value()["latency"]));
      for (NumericType type :
           {NumericType::Float, NumericType::Int8, NumericType::Hybrid})
        expectSensible(*model, type);
      ++devices;
    }
  }
  EXPECT_GE(devices, 16);
}

TEST(LatencyTest, Pixel4) {
  auto cpu = shipped("pixel4", "CPU");
  auto gpu = shipped("pixel4", "GPU");
  OpWork heavy = conv(64, 64, 64, 3);
  EXPECT_THAT(cpu->predict(heavy) / gpu->predict(heavy), AllOf(Gt(5), Lt(20)));
  EXPECT_LT(cpu->predict(withType(heavy, NumericType::Int8)),
            cpu->predict(heavy) / 2);
  EXPECT_LT(shipped("pixel4/3med", "CPU")->predict(heavy), cpu->predict(heavy));
  OpWork sum = add({1, 64, 64, 64});
  EXPECT_THAT(gpu->predict(fused(sum)),
              AllOf(Gt(0), Lt(gpu->predict(sum) / 10)));
  EXPECT_EQ(cpu->predict(fused(sum)), cpu->predict(sum));
}

} // namespace
} // namespace tac::test
