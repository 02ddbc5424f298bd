#include "tac/plan/Report.h"

#include "tac/plan/PlanFile.h"
#include "tac/support/Files.h"
#include "tac/support/Json.h"
#include "tac/support/Text.h"

namespace tac {
namespace {

constexpr EmbeddedFile sources[] = {
#include "ReportLayout.inc"
#include "ReportPage.inc"
};

StringRef sourceOf(StringRef path) {
  return llvm::find_if(
             sources,
             [&](const EmbeddedFile &file) { return file.path == path; })
      ->text;
}

/// "<" occurs only in strings, where it could end the script element.
void writeInScript(StringRef json, raw_ostream &out) {
  for (char c : json)
    if (c == '<')
      out << "\\u003c";
    else
      out << c;
}

Json toJson(const Blocker &blocker) {
  Json obstacles = Json::array();
  for (const Obstacle &obstacle : blocker.obstacles)
    obstacles.push_back({{"device", obstacle.device},
                         {"byUser", obstacle.byUser},
                         {"reason", obstacle.reason},
                         {"ops", obstacle.ops}});
  return {{"saving", blocker.saving},
          {"partitions", blocker.partitions},
          {"obstacles", std::move(obstacles)}};
}

/// What the page shows beyond the plan file.
Json describeExtras(const Plan &plan, ArrayRef<BlockerRanking> rankings,
                    StringRef modelName) {
  Json subgraphs = Json::array();
  for (auto [subgraph, ranking] : llvm::zip_equal(plan.subgraphs, rankings)) {
    Json blockers = Json::array(), uploads = Json::array();
    for (const Blocker &blocker : ranking.blockers)
      blockers.push_back(toJson(blocker));
    for (const solver::PartitionCost &cost :
         solver::price(subgraph.problem, subgraph.solution.placement))
      uploads.push_back(cost.upload);
    subgraphs.push_back({{"blockers", std::move(blockers)},
                         {"untried", ranking.untried},
                         {"uploads", std::move(uploads)}});
  }
  return {{"model", modelName.str()},
          {"version", version().str()},
          {"subgraphs", std::move(subgraphs)}};
}

} // namespace

void writeReport(const Plan &plan, ArrayRef<BlockerRanking> rankings,
                 StringRef modelName, raw_ostream &out) {
  std::string planFile;
  llvm::raw_string_ostream planStream(planFile);
  writePlanFile(plan, planStream);

  // The page marks where each of its parts goes as {{name}}.
  for (StringRef rest = sourceOf("page.html"); !rest.empty();) {
    StringRef text, part;
    std::tie(text, rest) = rest.split("{{");
    std::tie(part, rest) = rest.split("}}");
    out << text;
    if (part == "plan")
      writeInScript(planFile, out);
    else if (part == "extras")
      writeInScript(toText(describeExtras(plan, rankings, modelName)), out);
    else if (!part.empty())
      out << sourceOf(part);
  }
}

} // namespace tac
