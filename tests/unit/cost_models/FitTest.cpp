#include "tac/cost_models/fit/Fit.h"

#include "cost_models/Work.h"
#include "tac/cost_models/fit/Csv.h"
#include "tac/cost_models/fit/FitDevice.h"
#include "tac/cost_models/fit/LeftOut.h"
#include "tac/cost_models/fit/OpProfile.h"

#include "llvm/Support/FileUtilities.h"

#include <random>

namespace tac::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::Gt;
using testing::HasSubstr;
using testing::Lt;

/// An invented device, whose time jumps by half above 100 output channels.
double trueTime(const OpWork &work, bool jumps = false) {
  double time = 4 + 3e-6 * work.arithmetic + 2e-4 * work.output.elements;
  return jumps && work.geometry.outputChannels > 100 ? 1.5 * time : time;
}

OpWork randomConv(std::mt19937 &random) {
  int64_t side = 7 << random() % 4;
  int64_t in = 8 * (1 + random() % 32);
  int64_t out = 8 * (1 + random() % 32);
  return conv(side, in, out, random() % 2 ? 1 : 3);
}

Measurements randomOps(size_t count, bool jumps) {
  std::mt19937 random(1);
  Measurements measurements{.isHost = false};
  for (size_t i = 0; i < count; ++i) {
    OpWork work = randomConv(random);
    std::string family = std::to_string(i % 4);
    measurements.ops.push_back({work, trueTime(work, jumps), family, family});
  }
  return measurements;
}

TEST(FitTest, TreesLearnWhatASumCannotAndSurviveJson) {
  DeviceFit fit = fitDevice(randomOps(400, /*jumps=*/true));
  auto reread = valueOf(modelOf(fit.formula.toJson()));
  std::mt19937 random(3);
  int close = 0;
  for (int i = 0; i < 100; ++i) {
    OpWork work = randomConv(random);
    close +=
        std::abs(fit.formula.alone(work) / trueTime(work, true) - 1) < 0.05;
    EXPECT_DOUBLE_EQ(reread->predict(work), fit.formula.alone(work));
  }
  EXPECT_GE(close, 85);
}

TEST(FitTest, ACpuOpHasAFactorForEachType) {
  auto swish = [](int64_t size, NumericType type, bool isUnsigned) {
    OpWork work = unary(tfl::OpKind::HardSwish, {1, size});
    work.type = type;
    work.isUnsigned = isUnsigned;
    return work;
  };
  Measurements measurements;
  for (int64_t size = 10000; size < 30000; size += 1000) {
    measurements.ops.push_back(
        {swish(size, NumericType::Float, false), size * 1e-3});
    measurements.ops.push_back(
        {swish(size, NumericType::Int8, false), size * 2e-2});
    measurements.ops.push_back(
        {swish(size + 1, NumericType::Int8, true), size * 5e-3});
  }
  auto fitted = valueOf(modelOf(fitDevice(measurements).formula.toJson()));
  EXPECT_NEAR(fitted->predict(swish(20500, NumericType::Float, false)), 20.5,
              4);
  EXPECT_NEAR(fitted->predict(swish(20500, NumericType::Int8, false)), 410, 80);
  EXPECT_NEAR(fitted->predict(swish(20500, NumericType::Int8, true)), 102, 20);
}

TEST(FitTest, ACpuVariantHasCostsOfItsOwn) {
  auto slice = [](const char *variant, int64_t size) {
    OpWork work = unary(tfl::OpKind::StridedSlice, {1, size});
    work.variant = variant;
    return work;
  };
  // No factor turns one into the other: one starts slowly, one runs slowly.
  Measurements measurements;
  for (int64_t size = 10; size < 200000; size *= 3) {
    measurements.ops.push_back({slice("starts", size), 5 + size * 1e-4});
    measurements.ops.push_back({slice("runs", size), 0.1 + size * 1e-2});
  }
  auto fitted = valueOf(modelOf(fitDevice(measurements).formula.toJson()));
  EXPECT_NEAR(fitted->predict(slice("starts", 20)), 5, 0.5);
  EXPECT_NEAR(fitted->predict(slice("starts", 50000)), 10, 1);
  EXPECT_NEAR(fitted->predict(slice("runs", 20)), 0.3, 0.03);
  EXPECT_NEAR(fitted->predict(slice("runs", 50000)), 500, 50);
  EXPECT_THAT(fitted->predict(slice("unseen", 50000)), AllOf(Gt(10), Lt(500)));
}

TEST(FitTest, OneCustomOpGivesNoFactorToOthers) {
  OpWork mine = unary(tfl::OpKind::Custom, {1000});
  mine.variant = "Mine float32";
  DeviceFit fit =
      fitDevice({.ops = {{mine, 1e5}, {conv(56, 64, 64, 3), 2000}}});
  EXPECT_NEAR(fit.formula.alone(mine), 1e5, 1e4);
  EXPECT_FALSE(fit.formula.opFactors.contains("CUSTOM"));
}

TEST(FitTest, AFewWildRowsDoLittleHarm) {
  Measurements measurements = randomOps(60, /*jumps=*/false);
  for (size_t i = 0; i < 60; i += 15)
    measurements.ops[i].time *= 100;
  EXPECT_LT(leftOutErrors(measurements)->ops.median, 0.04);
}

TEST(FitTest, LeftOutFamiliesAreTrulyUnseen) {
  Measurements measurements = randomOps(80, /*jumps=*/false);
  for (OpSample &op : measurements.ops)
    op.time *= op.family == "0" ? 3 : 1;
  ErrorSummary sums = leftOutErrors(measurements)->opSums;
  EXPECT_EQ(sums.count, 4);
  EXPECT_LE(sums.within10, 0.75);
}

TEST(FitTest, WholeModelsGiveOpCostsAndTheLaunch) {
  std::mt19937 random(2);
  Measurements measurements{.isHost = false};
  for (int i = 0; i < 80; ++i) {
    ModelSample &model =
        measurements.models.emplace_back(ModelSample{.time = 900});
    for (int op = 0; op <= i % 10; ++op)
      model.time += trueTime(model.ops.emplace_back(randomConv(random)));
  }
  DeviceFit fit = fitDevice(measurements);
  EXPECT_NEAR(*fit.launch, 900, 60);
  OpWork work = conv(28, 128, 128, 3);
  EXPECT_NEAR(fit.formula.alone(work) / trueTime(work), 1, 0.1);
}

TEST(FitTest, OneRowScalesEveryOp) {
  OpWork timed = conv(56, 64, 64, 3);
  OpWork other = unary(tfl::OpKind::Softmax, {100, 1000});
  DeviceFit fast = fitDevice({.ops = {{timed, 2000}}});
  DeviceFit slow = fitDevice({.ops = {{timed, 200000}}});
  EXPECT_NEAR(fast.formula.alone(timed), 2000, 20);
  EXPECT_THAT(slow.formula.alone(other) / fast.formula.alone(other),
              AllOf(Gt(50), Lt(120)));
  EXPECT_FALSE(leftOutErrors({.ops = {{timed, 2000}}}));
}

/// What tac-fit makes of a file with this text.
Expected<FitResult> fitText(StringRef text, const FitOptions &options = {}) {
  llvm::SmallString<128> path;
  int file = 0;
  TAC_TRY(llvm::errorCodeToError(
      llvm::sys::fs::createTemporaryFile("times", "csv", file, path)));
  llvm::FileRemover remover(path);
  llvm::raw_fd_ostream(file, /*shouldClose=*/true) << text;
  return fitConfig({path.str().str()}, options);
}

Json deviceIn(const FitResult &result, const std::string &name) {
  return valueOf(parseJson(result.config))["devices"][name];
}

constexpr StringRef shapeTable =
    "op,input_shape,output_shape,kernel,stride,latency_us\n"
    "CONV_2D,1x28x28x32,1x28x28x64,3,1,812.5\n"
    "ADD,1x1000,1x1000,,,3\n";

TEST(FitFilesTest, MeasuredOpsKeepTheirTimesUnlessToldOtherwise) {
  Json cpu = deviceIn(valueOf(fitText(shapeTable)), "CPU");
  auto model = valueOf(modelOf(cpu["latency"]));
  EXPECT_EQ(model->predict(conv(28, 32, 64, 3)), 812.5);
  EXPECT_EQ(model->predict(add({1, 1000})), 3);
  EXPECT_EQ(cpu["basis"]["latency"], "fitted");
  cpu = deviceIn(valueOf(fitText(shapeTable, {.keepMeasured = false})), "CPU");
  EXPECT_FALSE(cpu["latency"].contains("measured"));
}

TEST(FitFilesTest, ASpreadsheetsSpellingGivesTheSameConfig) {
  EXPECT_EQ(
      valueOf(
          fitText("\xEF\xBB\xBFTimes, May\r\n\r\n"
                  "Op; Input Shape;Output Shape;KERNEL;Stride;Latency us;\r\n"
                  "conv_2d; \"[1, 28, 28, 32]\";1X28X28X64;3x3;1.0; "
                  "812.5\r\n;;;;;\r\n"
                  "tfl.add;1x1000;1x1000;;;3"))
          .config,
      valueOf(fitText(shapeTable)).config);
}

TEST(FitFilesTest, GroupsAndTheirFusedOpsAreRead) {
  Json cpu =
      deviceIn(valueOf(fitText(
                   "op,input_shape,output_shape,kernel,attrs,latency_us\n"
                   "CONV_2D,1x4x4x32,1x4x4x16,3,groups=4;fused=add+relu,7\n")),
               "CPU");
  EXPECT_EQ(toText(cpu["latency"]["measured"]),
            R"([["CONV_2D","float",512,256,16,9,1,4,7.0]])");
}

TEST(FitFilesTest, LaunchAndTransfers) {
  Json gpu = deviceIn(
      valueOf(fitText(
          "kind,bytes,op,input_shape,output_shape,latency_us\n"
          ",,RELU,64,64,5\nlaunch,,,,,400\nlaunch,,,,,420\nlaunch,,,,,9000\n"
          "upload,1000,,,,31\nupload,100000,,,,130\nupload,10000000,,,,10030\n"
          "download,1000,,,,50\n",
          {.device = "gpu"})),
      "GPU");
  EXPECT_EQ(gpu["launch"], 420);
  EXPECT_NEAR(gpu["upload"]["fixed"].get<double>(), 30, 0.1);
  EXPECT_NEAR(gpu["upload"]["per_byte"].get<double>(), 0.001, 1e-5);
  EXPECT_EQ(gpu["basis"]["launch"], "measured");
}

TEST(FitFilesTest, RowsThatMatchNothingAreReported) {
  EXPECT_THAT(
      valueOf(fitText(shapeTable.str() + "WARP,8,8,,,1\nADD,8,8,,,0\n"))
          .warnings,
      ElementsAre(HasSubstr("line 4 is not used: 'WARP' is not a builtin op"),
                  HasSubstr("line 5 is not used: it has no time")));
  EXPECT_THAT(messageOf(fitText("model,latency_us\nnet,5\n")),
              HasSubstr("no table lists the ops of 'net'"));
}

TEST(FitFilesTest, BadRowsAreErrors) {
  for (const auto &[row, fault] :
       std::initializer_list<std::pair<std::string, std::string>>{
           {"ADD,8,8,,,fast", "line 4: latency_us: expected a number"},
           {"ADD,8,8,,,nan", "latency_us: expected a number"},
           {"ADD,8,8,,,\"1,5\"", "found '1,5'"},
           {"ADD,8,8,,,1,5", "7 cells under a header of 6"},
           {"ADD,8x-1,8,,,1", "input_shape: '-1' is not a whole number"},
           {"CONV_2D,1x8x8x4,1x8x8x4,,,1", "kernel: expected a size"},
           {"ADD,\"8,8,,,1", "a quote is never closed"}})
    EXPECT_THAT(messageOf(fitText(shapeTable.str() + row)), HasSubstr(fault));
  EXPECT_THAT(messageOf(fitText("model;latency_us\nnet;22.697\n")),
              HasSubstr("decimals or thousands"));
  EXPECT_THAT(messageOf(fitText("op,time\n")), HasSubstr("neither a table"));
  EXPECT_THAT(messageOf(fitText("op,OP,latency_us\n")), HasSubstr("twice"));
}

TEST(FitFilesTest, TwoPhonesAreNeverBlended) {
  constexpr StringRef table = "device,op,input_shape,output_shape,latency_us\n"
                              "A,RELU,8,8,1\nB,RELU,8,8,7\n";
  EXPECT_THAT(messageOf(fitText(table)), HasSubstr("--where='device=A'"));
  Json cpu =
      deviceIn(valueOf(fitText(table, {.where = {{"Device", "b"}}})), "CPU");
  EXPECT_EQ(cpu["latency"]["measured"][0].back(), 7);
  EXPECT_THAT(messageOf(fitText(shapeTable, {.where = {{"phone", "b"}}})),
              HasSubstr("no table has the column 'phone'"));
}

TEST(CsvTest, QuotedCellsHoldAnything) {
  CsvTable table = *valueOf(parseCsv("a,b\n\"x,\"\"y\"\"\nz\",1\n2\n", "b"));
  EXPECT_THAT(table.rows[0].cells, ElementsAre("x,\"y\"\nz", "1"));
  EXPECT_EQ(table.rows[1].line, 4);
  EXPECT_EQ(table.cell(table.rows[1], "b"), "");
}

TEST(OpProfileTest, ReadsOnlyTheRunOrderOfRegularRuns) {
  constexpr StringRef header =
      "node type, first, avg_ms, %, cdf%, mem KB, times called, name\n";
  std::string text = llvm::formatv(
      "Profiling Info for Benchmark Initialization:\n=== Run Order ===\n{0}"
      "AllocateTensors, 1, 1, 100%, 100%, 0, 1, AllocateTensors/0\n\n"
      "Operator-wise Profiling Info for Regular Benchmark Runs:\n"
      "Primary graph (name: main) profile:\n=== Run Order ===\n{0}"
      "SPLIT, 0.3, 0.25, 5%, 5%, 0, 1, [a:0\t b]:3\n"
      "Convolution (NHWC, F32) IGEMM, 2, 2.5, 5%, 5%, 0, 1, "
      "Delegate/Convolution (NHWC\t F32) IGEMM:0\n\n"
      "=== Top by Computation Time ===\n{0}SPLIT, 0.3, 0.25, 5%, 5%, 0, 1, "
      "[a:0\t b]:3\n\n"
      "Subgraph (index: 2, name: body) profile:\n=== Run Order ===\n{0}"
      "ADD, 0, 0, 0%, 0%, 0, 9, [c]:1\n",
      header);
  std::vector<ProfileRow> rows = valueOf(parseOpProfile(text)).rows;
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].output, "a:0");
  EXPECT_EQ(rows[0].index, 3);
  EXPECT_EQ(rows[0].time, 250);
  EXPECT_TRUE(rows[1].insideDelegate);
  EXPECT_EQ(rows[1].type, "Convolution (NHWC, F32) IGEMM");
  EXPECT_EQ(rows[1].time, 2500);
  EXPECT_EQ(rows[2].subgraph, 2);
  EXPECT_GT(rows[2].time, 0);
}

} // namespace
} // namespace tac::test
