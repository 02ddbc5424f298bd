#include "TestSupport.h"
#include "tac/dialect/Dialect.h"
#include "tac/dialect/Tags.h"
#include "tac/passes/Partitioner.h"
#include "tac/plan/Blockers.h"
#include "tac/plan/Explanation.h"
#include "tac/plan/Report.h"
#include "tac/plan/Thresholds.h"

#include "mlir/Parser/Parser.h"

#include <thread>

namespace tac {
namespace {

using test::messageOf;
using test::valueOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr unsigned npu = 0, cpu = 1;

struct Step {
  std::string type;
  double onCpu;
  double onNpu;
  bool refused = false;
};

/// A chain of ops. The NPU takes 10 to launch, and 5 to move a tensor.
Plan chain(ArrayRef<Step> steps, std::optional<unsigned> maxPartitions = {}) {
  SubgraphPlan subgraph{0, "main"};
  solver::Problem &problem = subgraph.problem;
  problem.devices = {{"NPU", 10, maxPartitions}, {"CPU", 0}};
  problem.host = cpu;
  problem.tensors.assign(steps.size() + 1, {{5, 0}, {5, 0}});
  problem.tensors.back().isOutput = true;
  for (size_t i = 0; i <= steps.size(); ++i)
    subgraph.tensors.push_back({"t" + std::to_string(i)});
  for (unsigned i = 0; i < steps.size(); ++i) {
    const Step &step = steps[i];
    problem.ops.push_back(
        {.inputs = {i},
         .outputs = {i + 1},
         .cost = {step.refused ? solver::unsupported : step.onNpu,
                  step.onCpu}});
    OpOnDevice there{!step.refused, {}, "", step.onNpu};
    if (step.refused)
      there.refusal = Refusal{"no such op", step.type + ": none"};
    subgraph.ops.push_back({i,
                            "op",
                            step.type,
                            subgraph.tensors[i + 1].name,
                            {there, {true, {}, "", step.onCpu}}});
  }
  subgraph.solution = valueOf(solver::solve(problem));
  return {"test", "us", {{"NPU", 10}, {"CPU"}}, {subgraph}};
}

const Step conv{"CONV", 100, 10};

/// Each blocker as "saving: reason + reason".
std::vector<std::string> blockersOf(const Plan &plan) {
  std::vector<std::string> lines;
  std::vector<BlockerRanking> rankings = rankBlockers(plan);
  for (const Blocker &blocker : rankings.front().blockers) {
    lines.push_back(llvm::formatv("{0:F0}", blocker.saving));
    for (const Obstacle &obstacle : blocker.obstacles)
      lines.back() += " | " + obstacle.reason;
  }
  return lines;
}

TEST(Blockers, AreRankedBySavingAndNotByCount) {
  Step many{"A", 1, 1, true}, dear{"B", 80, 1, true};
  EXPECT_THAT(blockersOf(chain({conv, many, many, many, conv, dear, conv})),
              ElementsAre("99 | B: none", "20 | A: none"));
}

TEST(Blockers, ThatPayOnlyTogetherAreFound) {
  Step a{"A", 1, 1, true}, b{"B", 1, 1, true}, c{"C", 1, 1, true};
  EXPECT_THAT(blockersOf(chain({conv, a, b, c, conv})),
              ElementsAre("20 | A: none | B: none | C: none"));
}

TEST(Blockers, APairIsFoundBesideALargerSet) {
  Step a{"A", 1, 1, true}, b{"B", 1, 1, true}, c{"C", 9, 1, true};
  EXPECT_THAT(blockersOf(chain({conv, a, b, conv, c})),
              ElementsAre("28 | A: none | B: none | C: none",
                          "20 | A: none | B: none", "8 | C: none"));
}

TEST(Blockers, LeaveOutRefusalsThatCostNothing) {
  EXPECT_THAT(blockersOf(chain({conv, {"A", 1, 50, true}})), IsEmpty());
}

TEST(Blockers, IncludeTheUsersLimits) {
  EXPECT_THAT(blockersOf(chain({conv, {"A", 1, 500}, conv}, 1)),
              ElementsAre("70 | NPU is limited to at most 1 partition"));
}

TEST(Blockers, BoundTheWorkAndSaySo) {
  std::vector<Step> steps;
  for (int i = 0; i < 100; ++i)
    steps.insert(steps.end(), {conv, {"T" + std::to_string(i), 1, 1, true}});
  BlockerRanking ranking = rankBlockers(chain(steps)).front();
  EXPECT_GT(ranking.untried, 0U);
  EXPECT_EQ(ranking.blockers.front().partitions, 1U);
}

TEST(Explanation, PricesForcingAnOpThatIsDearer) {
  Plan plan = chain({conv, {"A", 2, 1}, {"B", 1, 1, true}, {"C", 4, 1}});
  std::vector<Standing> standings = explainOp(plan.subgraphs[0], 3);
  EXPECT_EQ(standings[cpu].kind, Standing::Chosen);
  EXPECT_EQ(standings[npu].kind, Standing::Dearer);
  EXPECT_EQ(standings[npu].price, 1);
  EXPECT_EQ(standings[npu].forced->cost - plan.subgraphs[0].solution.cost,
            10 + 5 + 5 + 1 - 4);
  EXPECT_EQ(explainOp(plan.subgraphs[0], 2)[npu].kind, Standing::Unsupported);
}

TEST(Explanation, BlamesALimitOnlyIfItMatters) {
  Step refused{"A", 1, 1, true};
  Plan plan = chain({conv, conv, refused, conv, refused, {"SMALL", 2, 1}}, 1);
  Standing standing = explainOp(plan.subgraphs[0], 3)[npu];
  EXPECT_EQ(standing.kind, Standing::OverLimit);
  EXPECT_EQ(standing.costWithoutLimits, plan.subgraphs[0].solution.cost - 70);
  EXPECT_EQ(explainOp(plan.subgraphs[0], 5)[npu].kind, Standing::Dearer);
}

TEST(Explanation, FindsOpsByIndexNameTypeOrPattern) {
  Plan plan = chain({conv, {"ADD", 1, 1}, conv});
  auto found = [&](StringRef selector) {
    return llvm::map_to_vector(valueOf(findOps(plan, selector)),
                               [](OpPosition position) { return position.op; });
  };
  EXPECT_THAT(found("1"), ElementsAre(1));
  EXPECT_THAT(found("0: 2"), ElementsAre(2));
  EXPECT_THAT(found("t1"), ElementsAre(0));
  EXPECT_THAT(found("conv"), ElementsAre(0, 2));
  EXPECT_THAT(found("name:t[23]"), ElementsAre(1, 2));
  EXPECT_THAT(messageOf(findOps(plan, "3")), HasSubstr("no op 3"));
  EXPECT_THAT(messageOf(findOps(plan, "1:0")), HasSubstr("has 1 subgraph"));
  EXPECT_THAT(messageOf(findOps(plan, "CONW")), HasSubstr("mean 'CONV'"));
  EXPECT_THAT(messageOf(findOps(plan, "name:(")), HasSubstr("not a regular"));
}

TEST(Thresholds, TimesNeedAUnit) {
  EXPECT_EQ(valueOf(parseCost(" 2.5 MS", "us")), 2500);
  EXPECT_EQ(valueOf(parseCost("1s", "us")), 1e6);
  EXPECT_EQ(valueOf(parseCost("7", "cost")), 7);
  for (StringRef bad : {"12", "ms", "-1ms", "nanms", "2,5ms", "1ns", ""})
    EXPECT_THAT(messageOf(parseCost(bad, "us")), HasSubstr("expected a time"));
}

TEST(Thresholds, PassAtTheLimit) {
  Plan plan = chain({conv});
  EXPECT_EQ(messageOf(checkCost(plan, 30)), "");
  EXPECT_THAT(messageOf(checkCost(plan, 29)), HasSubstr("1.0 us over"));
  EXPECT_EQ(messageOf(checkPartitionCount(plan, 1)), "");
  EXPECT_THAT(messageOf(checkPartitionCount(plan, 0)),
              HasSubstr("1 partition"));
}

/// Everything that is written for a model in a buffer.
std::string partitionBuffer(const Partitioner &partitioner, unsigned size) {
  std::string text =
      llvm::formatv(R"(
    func.func @main(%a: {0}) -> {0} {{
      %0 = "tfl.tanh"(%a) : ({0}) -> {0}
      %1 = "tfl.round"(%0) : ({0}) -> {0}
      %2 = "tfl.exp"(%1) : ({0}) -> {0}
      return %2 : {0}
    })",
                    llvm::formatv("tensor<1x{0}x{0}x8xf32>", size));
  Model model = valueOf(Model::read(llvm::MemoryBuffer::getMemBuffer(text)));
  Plan plan = valueOf(partitioner.partition(model));
  std::string written;
  llvm::raw_string_ostream out(written);
  writeReport(plan, rankBlockers(plan), "model", out);
  valueOf(model.write(out, Format::Mlir));
  valueOf(model.write(out, Format::Tflite));
  return written;
}

TEST(Library, PartitionsAndExportsAModuleFromElsewhere) {
  mlir::DialectRegistry dialects;
  tfl::registerDialects(dialects);
  MLIRContext context(dialects);
  auto module = mlir::parseSourceString<ModuleOp>(R"(
    func.func @main(%a: tensor<1x512x512x8xf32>) -> tensor<1x512x512x8xf32> {
      %0 = "tfl.tanh"(%a) : (tensor<1x512x512x8xf32>) -> tensor<1x512x512x8xf32>
      return %0 : tensor<1x512x512x8xf32>
    })",
                                                  &context);
  Options options{.devices = {"GPU"}};
  ASSERT_EQ(messageOf(options.constraints.addFlag("pin", "GPU=TANH")), "");
  valueOf(valueOf(Partitioner::create(options)).partition(*module));
  EXPECT_EQ(
      tagOf(&module->lookupSymbol<FuncOp>("main").front().front(), deviceAttr),
      "GPU");

  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  valueOf(Model(std::move(module)).write(out, Format::Tflite));
  EXPECT_NE(valueOf(Model::read(llvm::MemoryBuffer::getMemBufferCopy(bytes)))
                .source(),
            nullptr);
}

TEST(Library, ServesSeveralThreadsAtOnce) {
  constexpr unsigned threads = 8, rounds = 10;
  Partitioner shared = valueOf(Partitioner::create({}));
  std::vector<std::vector<std::string>> results(threads);
  {
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (unsigned i = 0; i < threads; ++i)
      running.emplace_back([&, i] {
        Partitioner own = valueOf(Partitioner::create({}));
        for (unsigned round = 0; round < rounds; ++round)
          results[i].push_back(
              partitionBuffer(round % 2 ? own : shared, 4 << i));
      });
  }
  for (unsigned i = 0; i < threads; ++i)
    EXPECT_EQ(llvm::count(results[i], partitionBuffer(shared, 4 << i)), rounds);
}

} // namespace
} // namespace tac
