// Times the solver on the first subgraph of each plan file, for solver.py.

#include "Program.h"

#include "tac/solver/Solver.h"
#include "tac/support/Json.h"

#include <ctime>

using namespace tac;
using namespace tac::solver;

namespace {

Prices readPrices(JsonValue prices, const Problem &problem, double fallback) {
  Prices result;
  for (const Device &device : problem.devices)
    result.push_back(prices[device.name] ? prices[device.name].price()
                                         : fallback);
  return result;
}

SmallVector<unsigned, 2> readIndices(JsonValue list) {
  SmallVector<unsigned, 2> indices;
  for (JsonValue item : list.items())
    indices.push_back(item.count());
  return indices;
}

void readSubgraph(JsonValue subgraph, Problem &problem) {
  for (JsonValue tensor : subgraph["tensors"].items())
    problem.tensors.push_back({readPrices(tensor["upload"], problem, 0),
                               readPrices(tensor["download"], problem, 0)});
  for (unsigned output : readIndices(subgraph["outputs"])) {
    if (output < problem.tensors.size())
      problem.tensors[output].isOutput = true;
    else
      subgraph["outputs"].fail("no such tensor");
  }
  for (JsonValue entry : subgraph["ops"].items()) {
    Op &op = problem.ops.emplace_back();
    op.inputs = readIndices(entry["inputs"]);
    op.outputs = readIndices(entry["outputs"]);
    op.after.append(readIndices(entry["after"]));
    op.cost = readPrices(entry["cost"], problem, unsupported);
    for (auto [index, device] : llvm::enumerate(problem.devices))
      if (entry["rewrite"][device.name])
        op.needsRewrite |= 1u << index % maxDevices;
  }
}

Expected<Problem> readProblem(StringRef path) {
  TAC_ASSIGN(Json document, readJsonFile(path));
  JsonReader reader(document);
  Problem problem;
  for (JsonValue device : reader.root()["devices"].items()) {
    if (device["name"].text() == "CPU")
      problem.host = problem.devices.size();
    problem.devices.push_back(
        {device["name"].text().str(), device["launch"].price()});
  }
  std::vector<JsonValue> subgraphs = reader.root()["subgraphs"].items();
  if (!subgraphs.empty())
    readSubgraph(subgraphs.front(), problem);
  TAC_TRY(inContext(path, reader.takeError()));
  return problem;
}

double cpuSeconds() {
  timespec now{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

Error report(StringRef path, double effort) {
  TAC_ASSIGN(Problem problem, readProblem(path));
  Solution solution;
  std::array<double, 3> seconds;
  for (double &taken : seconds) {
    double start = cpuSeconds();
    TAC_ASSIGN(solution, inContext(path, solve(problem, {.effort = effort})));
    taken = cpuSeconds() - start;
  }
  llvm::sort(seconds);
  Json devices = Json::array();
  for (const Partition &partition : solution.placement)
    devices.push_back(problem.devices[partition.device].name);
  llvm::outs() << toText({{"seconds", seconds[1]},
                          {"cost", solution.cost},
                          {"bound", solution.lowerBound},
                          {"devices", devices}})
               << "\n";
  return Error::success();
}

} // namespace

int main(int argc, char **argv) {
  cl::OptionCategory category("Options");
  cl::opt<double> effort("effort", cl::desc("The solver's effort"), cl::init(1),
                         cl::cat(category));
  cl::list<std::string> paths(cl::Positional, cl::desc("<plan files>"),
                              cl::OneOrMore, cl::cat(category));
  return runProgram(argc, argv, "tac-solver-time",
                    "Prints a line of JSON for each plan file, with the median "
                    "CPU time of three solves.",
                    {&category}, [&]() -> Error {
                      for (const std::string &path : paths)
                        TAC_TRY(report(path, effort));
                      return Error::success();
                    });
}
