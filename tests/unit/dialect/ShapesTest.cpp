#include "tac/dialect/Shapes.h"

#include "TestSupport.h"
#include "tac/dialect/Constants.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/InputShapes.h"
#include "tac/passes/MlirText.h"
#include "tac/passes/Partitioner.h"

#include "mlir/IR/Verifier.h"

#include <random>

namespace tac::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using tfl::OpKind;

constexpr int64_t dynamic = mlir::ShapedType::kDynamic;

constexpr StringLiteral convolution = R"(
func.func @main(%x: tensor<?x64x64x64xf32> {tfl.stored_shape = array<i64: 2, 64, 64, 64>})
    -> tensor<?x?x?x64xf32> attributes {tf.entry_function = {inputs = "image", outputs = "y"}} {
  %w = arith.constant dense<1.0> : tensor<64x3x3x64xf32>
  %b = arith.constant dense<1.0> : tensor<64xf32>
  %0 = "tfl.conv_2d"(%x, %w, %b) {padding = "VALID", stride_h = 2 : i32, stride_w = 1 : i32,
      dilation_h_factor = 1 : i32, dilation_w_factor = 2 : i32, fused_activation_function = "NONE"}
      : (tensor<?x64x64x64xf32>, tensor<64x3x3x64xf32>, tensor<64xf32>) -> tensor<?x?x?x64xf32>
  return %0 : tensor<?x?x?x64xf32>
})";

class ShapesTest : public testing::Test {
protected:
  FuncOp parse(StringRef text) {
    module = valueOf(parseMlir({text, "test.mlir"}, *context));
    return function("main");
  }

  FuncOp function(StringRef name) { return module->lookupSymbol<FuncOp>(name); }

  Value output(unsigned position = 0) {
    return function("main").front().back().getOperand(position);
  }

  /// The error, if any; the module must be valid either way.
  std::string fix(ArrayRef<InputShape> shapes) {
    std::string message = messageOf(fixInputShapes(*module, shapes));
    EXPECT_TRUE(succeeded(mlir::verify(*module)));
    return message;
  }

  Plan plan(std::vector<InputShape> shapes = {}) {
    Options options{.devices = {"GPU"}};
    options.constraints.inputShapes = std::move(shapes);
    return valueOf(valueOf(Partitioner::create(options)).partition(*module));
  }

  static std::string textOf(Type type) { return llvm::formatv("{0}", type); }

  std::unique_ptr<MLIRContext> context = tfl::createContext();
  mlir::OwningOpRef<ModuleOp> module;
};

TEST_F(ShapesTest, StoredShapesFlowThroughOps) {
  Shapes shapes(parse(convolution));
  EXPECT_THAT(shapes.of(output()), ElementsAre(2, 31, 60, 64));
  EXPECT_EQ(shapes.certainty(output()), Certainty::FromInputs);
  EXPECT_THAT(*shapes.invariant(output()), ElementsAre(dynamic, 31, 60, 64));
}

TEST_F(ShapesTest, Case11DynamicBatchIsPricedAtTheStoredShapeOrTheUsers) {
  parse(convolution);
  Plan stored = plan();
  EXPECT_THAT(stored.assumptions,
              Contains(AllOf(HasSubstr("stored shapes"),
                             HasSubstr("image=[2,64,64,64]"))));
  EXPECT_EQ(stored.subgraphs[0].tensors.back().bytes, 2U * 31 * 60 * 64 * 4);

  parse(convolution);
  Plan given = plan({{"image", {8, 64, 64, 64}}});
  EXPECT_THAT(given.assumptions, Contains(AllOf(HasSubstr("you gave"),
                                                HasSubstr("[8,64,64,64]"))));
  EXPECT_EQ(textOf(output().getType()), "tensor<8x31x60x64xf32>");
  auto onHost = [](const Plan &result) {
    const solver::Problem &problem = result.subgraphs[0].problem;
    return problem.ops[0].cost[problem.host];
  };
  EXPECT_GT(onHost(given), 3 * onHost(stored));
}

TEST_F(ShapesTest, Case11ReshapeByDataIsGuessedAndStaysOnTheHost) {
  Shapes shapes(parse(R"(
    func.func @main(%x: tensor<64x64x64xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
      %0 = "tfl.reshape"(%x, %shape) : (tensor<64x64x64xf32>, tensor<2xi32>) -> tensor<?x?xf32>
      %1 = "tfl.tanh"(%0) : (tensor<?x?xf32>) -> tensor<?x?xf32>
      return %1 : tensor<?x?xf32>
    })"));
  EXPECT_EQ(shapes.certainty(output()), Certainty::Guessed);
  EXPECT_EQ(shapes.elements(output()), 64U * 64 * 64);
  Plan result = plan();
  EXPECT_THAT(result.assumptions, Contains(HasSubstr("estimates")));
  for (const solver::Op &op : result.subgraphs[0].problem.ops)
    EXPECT_THAT(op.cost, ElementsAre(solver::unsupported, testing::Gt(0)));
}

TEST_F(ShapesTest, ShapeArithmeticIsFollowedThroughUnrankedTypes) {
  Shapes shapes(parse(R"(
    func.func @main(%x: tensor<?x6x4xf32>) -> (tensor<*xf32>, tensor<*xi64>) {
      %s = "tfl.shape"(%x) : (tensor<?x6x4xf32>) -> tensor<*xi32>
      %d:3 = "tfl.unpack"(%s) {axis = 0 : i32, num = 3 : i32}
          : (tensor<*xi32>) -> (tensor<*xi32>, tensor<*xi32>, tensor<*xi32>)
      %n = tfl.mul %d#1, %d#2 {fused_activation_function = "NONE"} : tensor<*xi32>
      %t = "tfl.pack"(%n, %d#0) {axis = 0 : i32, values_count = 2 : i32}
          : (tensor<*xi32>, tensor<*xi32>) -> tensor<*xi32>
      %0 = "tfl.reshape"(%x, %t) : (tensor<?x6x4xf32>, tensor<*xi32>) -> tensor<*xf32>
      %1 = "tfl.where"(%0) : (tensor<*xf32>) -> tensor<*xi64>
      return %0, %1 : tensor<*xf32>, tensor<*xi64>
    })"));
  EXPECT_THAT(*shapes.invariant(output(0)), ElementsAre(24, dynamic));
  EXPECT_THAT(shapes.of(output(1)), ElementsAre(24, 2));
  EXPECT_EQ(shapes.certainty(output(1)), Certainty::Guessed);
}

TEST_F(ShapesTest, NothingReliesOnAContradictedShape) {
  Shapes shapes(parse(R"(
    func.func @main(%x: tensor<4x6xf32>) -> tensor<1x6xf32> {
      %0 = "tfl.abs"(%x) : (tensor<4x6xf32>) -> tensor<1x6xf32>
      %1 = "tfl.neg"(%0) : (tensor<1x6xf32>) -> tensor<1x6xf32>
      return %1 : tensor<1x6xf32>
    })"));
  EXPECT_FALSE(shapes.invariant(output()));
}

TEST_F(ShapesTest, TensorFlowOps) {
  Shapes shapes(parse(R"(
    func.func @main(%x: tensor<?x3x9x9xf32>, %w: tensor<3x3x3x2xf32>, %m: tensor<5x?xf32>)
        -> (tensor<*xf32>, tensor<*xf32>) {
      %0 = "tf.DepthwiseConv2dNative"(%x, %w) {data_format = "NCHW", padding = "SAME",
          strides = [1, 1, 2, 2]} : (tensor<?x3x9x9xf32>, tensor<3x3x3x2xf32>) -> tensor<*xf32>
      %1 = "tf.MatMul"(%m, %m) {transpose_b = true}
          : (tensor<5x?xf32>, tensor<5x?xf32>) -> tensor<*xf32>
      return %0, %1 : tensor<*xf32>, tensor<*xf32>
    })"));
  EXPECT_THAT(shapes.of(output(0)), ElementsAre(1, 6, 5, 5));
  EXPECT_THAT(shapes.of(output(1)), ElementsAre(5, 5));
}

TEST_F(ShapesTest, UpdateForgetsWhatItKnewOfAnOp) {
  FuncOp main = parse(R"(
    func.func @main(%x: tensor<?xf32>, %y: tensor<7xf32>) -> tensor<?xf32> {
      %0 = "tfl.abs"(%x) : (tensor<?xf32>) -> tensor<?xf32>
      return %0 : tensor<?xf32>
    })");
  Shapes shapes(main);
  output().getDefiningOp()->setOperand(0, main.getArgument(1));
  shapes.update(output().getDefiningOp());
  EXPECT_THAT(*shapes.invariant(output()), ElementsAre(7));
}

TEST_F(ShapesTest, InputShapeErrorsNameTheInputAndListTheOthers) {
  parse(convolution);
  EXPECT_THAT(fix({{"img", {1}}}),
              AllOf(HasSubstr("'img'"), HasSubstr("'image' [?,64,64,64]")));
  EXPECT_THAT(fix({{"image", {1, 64}}}), HasSubstr("rank is 4, not 2"));
  EXPECT_THAT(fix({{"image", {1, 64, 32, 64}}}),
              HasSubstr("dimension 2 is fixed at 64"));
  EXPECT_THAT(fix({{"image", {0, 64, 64, 64}}}), HasSubstr("below 1"));

  parse(R"(
    func.func @main(%x: tensor<?xf32> loc("x"), %y: tensor<3xf32>) -> tensor<?xf32>
        attributes {tf.entry_function = {inputs = "x,y", outputs = "z"}} {
      %0 = "tfl.maximum"(%x, %y) : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
      return %0 : tensor<?xf32>
    })");
  EXPECT_THAT(fix({{"x", {2}}}),
              AllOf(HasSubstr("x=[2]"), HasSubstr("tfl.maximum")));
}

TEST_F(ShapesTest, ALoopFixesOnlyTheSizesThatItKeeps) {
  parse(R"(
    !t = tensor<?x?xf32>
    func.func @main(%x: !t) -> (!t, !t)
        attributes {tf.entry_function = {inputs = "x", outputs = "a,b"}} {
      %0:2 = "tfl.while"(%x, %x) {cond = @cond, body = @body} : (!t, !t) -> (!t, !t)
      return %0#0, %0#1 : !t, !t
    }
    func.func private @cond(%a: !t, %b: !t) -> tensor<i1> {
      %0 = arith.constant dense<false> : tensor<i1>
      return %0 : tensor<i1>
    }
    func.func private @body(%a: !t, %b: !t) -> (!t, !t) {
      %0 = "tfl.neg"(%a) : (!t) -> !t
      %1 = "tfl.concatenation"(%b, %a) {axis = 0 : i32, fused_activation_function = "NONE"}
          : (!t, !t) -> !t
      return %0, %1 : !t, !t
    })");
  EXPECT_EQ(fix({{"x", {2, 3}}}), "");
  EXPECT_EQ(textOf(function("body").getFunctionType()),
            "(tensor<2x3xf32>, tensor<?x3xf32>) -> "
            "(tensor<2x3xf32>, tensor<?x3xf32>)");
  EXPECT_EQ(textOf(output(0).getType()), "tensor<2x3xf32>");
  EXPECT_EQ(textOf(output(1).getType()), "tensor<?x3xf32>");
}

TEST_F(ShapesTest, BranchesAndEverySignatureWithTheNameAreFixed) {
  parse(R"(
    !t = tensor<?x?xf32>
    func.func @main(%c: tensor<i1>, %x: !t {tf_saved_model.index_path = ["x"]}) -> !t {
      %0 = "tfl.if"(%c, %x) {then_branch = @one, else_branch = @two} : (tensor<i1>, !t) -> !t
      return %0 : !t
    }
    func.func @other(%x: !t {tf_saved_model.index_path = ["x"]}) -> !t {
      %n = "tfl.neg"(%x) : (!t) -> !t
      %0 = call @shared(%n) : (!t) -> !t
      %1 = call @shared(%0) : (!t) -> !t
      return %1 : !t
    }
    func.func private @shared(%a: !t) -> !t { return %a : !t }
    func.func private @one(%a: !t) -> !t { return %a : !t }
    func.func private @two(%a: !t) -> !t {
      %0 = "tfl.concatenation"(%a, %a) {axis = 1 : i32, fused_activation_function = "NONE"}
          : (!t, !t) -> !t
      return %0 : !t
    })");
  EXPECT_EQ(fix({{"x", {2, 3}}}), "");
  EXPECT_EQ(textOf(output().getType()), "tensor<2x?xf32>");
  EXPECT_EQ(textOf(function("two").getResultTypes()[0]), "tensor<2x6xf32>");
  EXPECT_EQ(textOf(function("other").getArgumentTypes()[0]), "tensor<2x3xf32>");
}

TEST_F(ShapesTest, APluginsEditIsKeptOnlyIfItPays) {
  auto namesKept = [&](bool removes) {
    parse(R"(
      func.func @main(%x: tensor<64xf32>) -> tensor<64xf32> {
        %0 = "tfl.abs"(%x) : (tensor<64xf32>) -> tensor<64xf32>
        %1 = "tfl.abs"(%0) : (tensor<64xf32>) -> tensor<64xf32>
        return %1 : tensor<64xf32>
      })");
    Options options{.devices = {"GPU"}};
    options.registry.rewrites.push_back(
        {.name = "abs-once", .editGraph = [=](FuncOp copy, GraphContext &) {
           Operation &first = copy.front().front();
           if (removes) {
             first.replaceAllUsesWith(first.getOperands());
             first.erase();
           }
           return 1U;
         }});
    Plan result =
        valueOf(valueOf(Partitioner::create(options)).partition(*module));
    return llvm::map_to_vector(result.subgraphs[0].rewrites,
                               [](auto &kept) { return kept.name; });
  };
  EXPECT_THAT(namesKept(true), ElementsAre("abs-once"));
  EXPECT_THAT(namesKept(false), ElementsAre());
}

/// Ops of every kind, with operands, options and types drawn at random.
class Nonsense {
public:
  Nonsense(FuncOp function, unsigned seed)
      : random(seed), builder(&function.front().back()),
        pool(function.args_begin(), function.args_end()) {}

  void addOp() {
    const tfl::OpInfo &info = pick(tfl::allOps().take_front(162));
    if (info.has(tfl::OpInfo::Stateful) || info.kind == OpKind::Custom)
      return;
    SmallVector<Value> operands(draw(info.operands));
    for (Value &operand : operands)
      operand = random() % 2 ? pick(ArrayRef(pool).take_back(4)) : constant();
    SmallVector<Type> types(draw(info.results));
    for (Type &result : types)
      result = type();
    SmallVector<NamedAttribute> options;
    for (const tfl::OptionField &field : info.options->fields)
      if (field.type == tfl::OptionField::Int32)
        options.emplace_back(field.name, builder.getI32IntegerAttr(number()));
    llvm::append_range(pool, tfl::createOp(builder, builder.getUnknownLoc(),
                                           info.kind, types, operands, options)
                                 ->getResults());
  }

  std::mt19937 random;
  OpBuilder builder;
  SmallVector<Value> pool;

private:
  template <typename T>
  const T &pick(ArrayRef<T> items) {
    return items[random() % items.size()];
  }
  size_t draw(tfl::OpInfo::Range range) {
    return std::min<size_t>(range.min + random() % 3, range.max);
  }
  int64_t number() {
    return pick<int64_t>(
        {0, 0, 1, 1, 1, 2, 2, 3, -1, -2, INT32_MAX, INT32_MIN});
  }
  Value constant() {
    Shape values(random() % 5);
    for (int64_t &value : values)
      value = number();
    return tfl::createIntConstant(builder, builder.getUnknownLoc(), values);
  }
  Type type() {
    Type element =
        random() % 2 ? Type(builder.getI32Type()) : builder.getF32Type();
    if (random() % 2)
      return mlir::UnrankedTensorType::get(element);
    Shape shape(random() % 6);
    for (int64_t &size : shape)
      size = pick<int64_t>(
          {0, 1, 1, 2, 3, dynamic, dynamic, INT32_MAX, INT64_MAX});
    return RankedTensorType::get(shape, element);
  }
};

TEST_F(ShapesTest, NonsenseGetsSizesAndAPlan) {
  Partitioner partitioner = valueOf(Partitioner::create({.devices = {"GPU"}}));
  for (unsigned seed = 0; seed < 100; ++seed) {
    FuncOp main = parse("func.func @main(%x: tensor<?x2x2x2xi32>, "
                        "%y: tensor<2x2xf32>) { return }");
    Nonsense graph(main, seed);
    for (int i = 0; i < 100; ++i)
      graph.addOp();
    Shapes shapes(main);
    for (Value value : graph.pool)
      ASSERT_THAT(shapes.of(value), testing::Each(testing::Ge(0))) << seed;
    ASSERT_EQ(messageOf(partitioner.partition(*module)), "") << seed;
  }
}

} // namespace
} // namespace tac::test
