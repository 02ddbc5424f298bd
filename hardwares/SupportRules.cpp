#include "tac/hardwares/SupportRules.h"

#include "llvm/ADT/StringExtras.h"

namespace tac {
namespace {

OpSet readOps(JsonValue names) {
  OpSet ops;
  for (JsonValue name : names.items())
    if (Error error = ops.add(name.text()))
      name.fail(llvm::toString(std::move(error)));
  return ops;
}

std::string aside(StringRef because) {
  return because.empty() ? "" : (" (" + because + ")").str();
}

} // namespace

std::vector<SupportRules::Rule>
SupportRules::readRules(JsonValue list, ArrayRef<StringRef> keys) {
  std::vector<Rule> rules;
  for (JsonValue json : list.items()) {
    Rule &rule = rules.emplace_back();
    if (json.json().is_string()) {
      rule.ops = readOps(json);
      continue;
    }
    json.allowOnly(keys);
    rule.ops = readOps(json["ops"]);
    rule.except = readOps(json["except"]);
    rule.when = Condition::readAll(json["when"], rule.ops);
    rule.needs = Condition::readAll(json["needs"], rule.ops);
    rule.because = json["because"].text("");
  }
  return rules;
}

void SupportRules::addLayer(StringRef name, JsonValue json) {
  layers.push_back(
      {name.str(),
       readRules(json["allow"], {"ops", "except", "when", "needs", "because"}),
       readRules(json["require"],
                 {"ops", "except", "when", "needs", "because"}),
       readRules(json["deny"], {"ops", "except", "when", "because"})});
}

bool SupportRules::listsOps() const {
  return llvm::any_of(layers, [](const Layer &l) { return !l.allow.empty(); });
}

bool SupportRules::Rule::covers(Operation *op) const {
  return (ops.empty() || ops.contains(op)) && !except.contains(op);
}

bool SupportRules::Rule::applies(Operation *op, const Shapes &shapes) const {
  return covers(op) && llvm::all_of(when, [&](const Condition &condition) {
           return condition.example(op, shapes).has_value();
         });
}

size_t SupportRules::Rule::progress(Operation *op, const Shapes &shapes) const {
  return llvm::find_if(needs,
                       [&](const Condition &condition) {
                         return condition.violation(op, shapes).has_value();
                       }) -
         needs.begin();
}

Refusal SupportRules::unmet(const Layer &layer, const Rule &rule, size_t failed,
                            Operation *op, const Shapes &shapes) {
  const Condition &condition = rule.needs[failed];
  return {condition.text(),
          (tfl::displayName(op) + ": " +
           condition.property().describe(*condition.violation(op, shapes)) +
           ", but " + layer.name + " needs " + condition.text() +
           aside(rule.because))
              .str()};
}

std::optional<Refusal> SupportRules::veto(const Layer &layer, Operation *op,
                                          const Shapes &shapes) {
  for (const Rule &rule : layer.deny) {
    if (!rule.applies(op, shapes))
      continue;
    SmallVector<std::string> tests, values;
    for (const Condition &condition : rule.when) {
      tests.push_back(condition.text());
      values.push_back(
          condition.property().describe(*condition.example(op, shapes)));
    }
    std::string name =
        tests.empty() ? "deny" : "deny " + llvm::join(tests, ", ");
    return Refusal{name,
                   (tfl::displayName(op) + ": " + llvm::join(values, " and ") +
                    (values.empty() ? "" : ", so ") + layer.name +
                    " denies it" + aside(rule.because))
                       .str()};
  }
  for (const Rule &rule : layer.require)
    if (rule.applies(op, shapes))
      if (size_t met = rule.progress(op, shapes); met < rule.needs.size())
        return unmet(layer, rule, met, op, shapes);
  return std::nullopt;
}

SupportRules::Verdict SupportRules::judge(Operation *op,
                                          const Shapes &shapes) const {
  Verdict verdict;
  for (const Layer &layer : llvm::reverse(layers)) {
    // Of several ways to take the op, the nearest miss is the one to report.
    const Rule *nearest = nullptr;
    size_t furthest = 0;
    bool allowed = false;
    for (const Rule &rule : layer.allow) {
      if (allowed || !rule.applies(op, shapes))
        continue;
      size_t met = rule.progress(op, shapes);
      allowed = met == rule.needs.size();
      if (!nearest || met > furthest)
        std::tie(nearest, furthest) = std::pair(&rule, met);
    }
    // That a device lacks the op says more than any rule that it also breaks.
    if (!nearest && !layer.allow.empty() && &layer == &layers.front()) {
      if (!verdict.refusal)
        verdict.refusal = {"no such op", (tfl::displayName(op) + ": " +
                                          layer.name + " has no such op")
                                             .str()};
      break;
    }
    if (std::optional<Refusal> refusal = veto(layer, op, shapes))
      return {false, std::move(refusal)};
    if (allowed)
      return {true, std::nullopt};
    if (nearest && !verdict.refusal)
      verdict.refusal = unmet(layer, *nearest, furthest, op, shapes);
  }
  return verdict;
}

} // namespace tac
