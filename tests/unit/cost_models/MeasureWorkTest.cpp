#include "tac/cost_models/MeasureWork.h"

#include "cost_models/Work.h"
#include "tac/cost_models/WorkInterface.h"
#include "tac/dialect/Dialect.h"

#include "mlir/Parser/Parser.h"

namespace tac::test {
namespace {

class MeasureWorkTest : public testing::Test {
protected:
  /// The work of one op whose operands are arguments. Types are as "1x8xf32".
  OpWork measure(StringRef name, ArrayRef<StringRef> operands, StringRef result,
                 StringRef attributes = "") {
    std::string arguments, values, types;
    for (auto [i, operand] : llvm::enumerate(operands)) {
      std::string comma = i ? ", " : "";
      std::string type =
          operand == "none" ? "none" : ("tensor<" + operand + ">").str();
      arguments += llvm::formatv("{0}%a{1}: {2}", comma, i, type);
      values += llvm::formatv("{0}%a{1}", comma, i);
      types += comma + type;
    }
    std::string text =
        llvm::formatv("func.func @f({0}) {{ %r = \"{1}\"({2}) {{{3}} : ({4}) "
                      "-> tensor<{5}>\n return }",
                      arguments, name, values, attributes, types, result);
    module = mlir::parseSourceString<ModuleOp>(
        text, mlir::ParserConfig(context.get(), /*verifyAfterParse=*/false));
    if (!module)
      throw std::runtime_error("cannot parse " + text);
    FuncOp function = *module->getOps<FuncOp>().begin();
    return measureWork(&function.front().front(), Shapes(function));
  }

  std::unique_ptr<MLIRContext> context = tfl::createContext();
  mlir::OwningOpRef<ModuleOp> module;
};

constexpr StringRef stride2 = "stride_h = 2 : i32, stride_w = 2 : i32";

TEST_F(MeasureWorkTest, Convolution) {
  OpWork work =
      measure("tfl.conv_2d", {"2x8x8x3xf32", "16x3x3x3xf32", "16xf32"},
              "2x4x4x16xf32", stride2);
  EXPECT_EQ(work.name, "CONV_2D");
  EXPECT_EQ(work.arithmetic, 2 * 4 * 4 * 16 * (2 * 27 + 1));
  EXPECT_EQ(work.input.bytes, 2 * 8 * 8 * 3 * 4);
  EXPECT_EQ(work.weights.elements, 16 * 27 + 16);
  EXPECT_EQ(work.output.bytes, 2 * 4 * 4 * 16 * 4);
  EXPECT_EQ(work.geometry.height, 2 * 4);
  EXPECT_EQ(work.geometry.window, 9);
  EXPECT_EQ(work.geometry.stride, 2);
  EXPECT_FALSE(work.assumedShape);
}

TEST_F(MeasureWorkTest, OtherConvolutions) {
  OpWork grouped = measure(
      "tfl.conv_2d", {"1x4x4x32xf32", "16x3x3x8xf32", "none"}, "1x4x4x16xf32");
  EXPECT_EQ(grouped.arithmetic, 2 * 16 * 16 * 9 * 8);
  EXPECT_EQ(grouped.geometry.groups, 4);

  OpWork depthwise =
      measure("tfl.depthwise_conv_2d", {"1x4x4x8xf32", "1x5x5x16xf32", "none"},
              "1x4x4x16xf32");
  EXPECT_EQ(depthwise.arithmetic, 2 * 16 * 16 * 25);
  EXPECT_EQ(depthwise.geometry.window, 25);

  OpWork transposed = measure("tfl.transpose_conv",
                              {"4xi32", "6x4x4x8xf32", "1x5x5x8xf32", "none"},
                              "1x10x10x6xf32", stride2);
  EXPECT_EQ(transposed.arithmetic, 2 * 25 * 6 * 16 * 8);
  EXPECT_EQ(transposed.type, NumericType::Float);

  OpWork volume =
      measure("tfl.conv_3d", {"1x4x4x4x2xf32", "3x3x3x2x5xf32", "none"},
              "1x4x4x4x5xf32");
  EXPECT_EQ(volume.arithmetic, 2 * 64 * 5 * 27 * 2);
  EXPECT_EQ(volume.geometry.window, 27);
}

TEST_F(MeasureWorkTest, MatrixProducts) {
  EXPECT_EQ(measure("tfl.batch_matmul", {"3x5x7xf32", "7x11xf32"}, "3x5x11xf32")
                .arithmetic,
            2 * 3 * 5 * 7 * 11);
  EXPECT_EQ(measure("tfl.batch_matmul", {"7x5xf32", "3x7x11xf32"}, "3x5x11xf32",
                    "adj_x = true")
                .arithmetic,
            2 * 3 * 5 * 7 * 11);
  OpWork hybrid = measure(
      "tfl.fully_connected",
      {"2x3x4xf32", "5x12x!quant.uniform<i8:f32, 0.1>", "none"}, "2x5xf32");
  EXPECT_EQ(hybrid.arithmetic, 2 * 2 * 12 * 5);
  EXPECT_EQ(hybrid.type, NumericType::Hybrid);
  EXPECT_EQ(hybrid.weights.bytes, 60);
}

TEST_F(MeasureWorkTest, RecurrentOpsUseEachMatrixAtEachStep) {
  SmallVector<StringRef> operands(24, "none");
  operands[0] = "2x10x8xf32";
  std::fill_n(&operands[1], 4, "16x8xf32");
  std::fill_n(&operands[5], 4, "16x16xf32");
  std::fill_n(&operands[12], 4, "16xf32");
  std::fill_n(&operands[18], 2, "2x16xf32");
  EXPECT_EQ(measure("tfl.unidirectional_sequence_lstm", operands, "2x10x16xf32")
                .arithmetic,
            2 * 20 * 4 * 16 * (8 + 16));
}

TEST_F(MeasureWorkTest, PoolsAndReductions) {
  EXPECT_EQ(measure("tfl.max_pool_2d", {"1x8x8x4xf32"}, "1x4x4x4xf32",
                    "filter_height = 3 : i32, filter_width = 2 : i32")
                .arithmetic,
            64 * 6);
  OpWork mean = measure("tfl.mean", {"1x7x7x64xi8", "2xi32"}, "1x64xi8");
  EXPECT_EQ(mean.arithmetic, 49 * 64);
  EXPECT_EQ(mean.type, NumericType::Int8);
}

TEST_F(MeasureWorkTest, GatherMovesOnlyWhatItPicks) {
  EXPECT_EQ(measure("tfl.gather", {"30000x128xf32", "4xi32"}, "4x128xf32")
                .bytesMoved(),
            2 * 4 * 128 * 4);
}

TEST_F(MeasureWorkTest, TensorFlowOps) {
  OpWork conv =
      measure("tf.Conv2D", {"1x8x6x6xf32", "3x3x8x16xf32"}, "1x16x6x6xf32",
              "data_format = \"NCHW\", strides = [1, 1, 1, 1]");
  EXPECT_EQ(conv.name, "tf.Conv2D");
  EXPECT_EQ(conv.arithmetic, 2 * 36 * 16 * 9 * 8);
  EXPECT_EQ(conv.geometry.groups, 1);
  EXPECT_EQ(measure("tf.DepthwiseConv2dNative", {"1x6x6x8xf32", "3x3x8x2xf32"},
                    "1x6x6x16xf32")
                .arithmetic,
            2 * 36 * 16 * 9);
  EXPECT_EQ(measure("tf.MatMul", {"7x5xf32", "7x3xf32"}, "5x3xf32",
                    "transpose_a = true")
                .arithmetic,
            2 * 5 * 7 * 3);
}

TEST_F(MeasureWorkTest, UnknownSizesAreNeverFree) {
  OpWork work = measure("tfl.add", {"?x8xf32", "?x8xf32"}, "?x8xf32");
  EXPECT_TRUE(work.assumedShape);
  EXPECT_GE(work.arithmetic, 8);
}

struct CastIsAProduct
    : WorkInterface::ExternalModel<CastIsAProduct,
                                   mlir::UnrealizedConversionCastOp> {
  void describeWork(Operation *op, const Shapes &shapes, OpWork &work) const {
    work.opClass = OpClass::MatMul;
    work.arithmetic = 100 * shapes.elements(op->getResult(0));
  }
};

TEST_F(MeasureWorkTest, OtherDialectsGiveTheirOwnCounts) {
  constexpr StringRef name = "builtin.unrealized_conversion_cast";
  EXPECT_EQ(measure(name, {"8xf32"}, "4xf32").arithmetic, 12);
  mlir::UnrealizedConversionCastOp::attachInterface<CastIsAProduct>(*context);
  OpWork work = measure(name, {"8xf32"}, "4xf32");
  EXPECT_EQ(work.arithmetic, 400);
  EXPECT_EQ(work.opClass, OpClass::MatMul);
}

TEST(CountWorkTest, CountsSaturate) {
  EXPECT_EQ(conv(1 << 30, 1 << 20, 1 << 20, 3).arithmetic, UINT64_MAX);
}

TEST(CountWorkTest, MalformedOpsStillHaveAGeometry) {
  for (const tfl::OpInfo &info : tfl::allOps())
    for (const Shape &shape : {Shape{}, Shape{0}, Shape{2, 0, 3}})
      for (size_t count : {0, 1, 4}) {
        OpFacts facts{info.kind};
        facts.operands.resize(count, {shape});
        facts.results.resize(count % 2, {shape});
        Geometry geometry = countWork(facts).geometry;
        EXPECT_GE(std::min({geometry.height, geometry.width, geometry.groups,
                            geometry.window, geometry.inputChannels,
                            geometry.outputChannels}),
                  1)
            << info.name.str();
      }
}

TEST_F(MeasureWorkTest, AVariantNamesTypesAndCases) {
  EXPECT_EQ(measure("tfl.tanh", {"8xf32"}, "8xf32").variant, "TANH float32");
  EXPECT_EQ(measure("tfl.less", {"2x8xi32", "8xi32"}, "2x8xi1").variant,
            "LESS int32>bool broadcast");
  EXPECT_EQ(measure("tfl.depthwise_conv_2d",
                    {"1x9x9x4xf32", "1x7x7x8xi8", "none"}, "1x9x9x8xf32",
                    "dilation_h_factor = 2 : i32")
                .variant,
            "DEPTHWISE_CONV_2D float32*int8 computed multiplied long dilated");
  EXPECT_EQ(measure("tfl.custom", {"8xf32"}, "8xf32", "custom_code = \"Mine\"")
                .variant,
            "Mine float32");
  EXPECT_EQ(measure("other.op", {"8xf32"}, "8xf32").variant, "");
}

TEST_F(MeasureWorkTest, StretchesFollowTheAxisThatDiffers) {
  auto joined = [&](StringRef result) {
    return measure("tfl.concatenation", {"5x7x3xf32", "5x7x3xf32"}, result)
        .stretches;
  };
  EXPECT_EQ(joined("10x7x3xf32"), 2);
  EXPECT_EQ(joined("5x14x3xf32"), 10);
  EXPECT_EQ(joined("5x7x6xf32"), 70);
  auto added = [&](StringRef other) {
    return measure("tfl.add", {"5x7x3xf32", other}, "5x7x3xf32").stretches;
  };
  EXPECT_EQ(added("f32"), 1);
  EXPECT_EQ(added("5x1x1xf32"), 5);
  EXPECT_EQ(added("3xf32"), 35);
}

} // namespace
} // namespace tac::test
