#include "tac/passes/rewrites/GraphCatalog.h"

namespace tac {
namespace {

struct Entry {
  StringLiteral name;
  StringLiteral summary;
  GraphPattern pattern;
};

constexpr Entry entries[] = {
    {"inline-composite", "A composite as the ops of its body", inlineComposite},
    {"fold-constants",
     "Arithmetic on constants and on fixed shapes, done ahead", foldConstants},
    {"dilated-conv",
     "SPACE_TO_BATCH_ND, a convolution and BATCH_TO_SPACE_ND as one dilated "
     "convolution",
     joinDilatedConv},
    {"merge-layout",
     "Transposes and reshapes merged or cancelled, also across elementwise ops",
     mergeLayout},
    {"lower-rank", "Ops of rank 5 and above at rank 4, with axes merged",
     lowerRank}};

} // namespace

std::vector<Rewrite> graphRewrites() {
  std::vector<Rewrite> rewrites;
  for (const Entry &entry : entries)
    rewrites.push_back({entry.name.str(), entry.summary.str()});
  return rewrites;
}

GraphPattern patternOf(const Rewrite &rewrite) {
  if (rewrite.replaceOp || rewrite.editGraph)
    return nullptr;
  for (const Entry &entry : entries)
    if (entry.name == rewrite.name)
      return entry.pattern;
  return nullptr;
}

} // namespace tac
