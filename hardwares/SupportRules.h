// Which ops a device takes, as data (docs/hardware.md).
#pragma once

#include "tac/hardwares/Condition.h"
#include "tac/plan/Refusal.h"

namespace tac {

/// Layers of rules, of which a later one has the first say: it refuses an op
/// by `deny` or `require`, takes it by `allow`, or leaves it to those before.
class SupportRules {
public:
  /// Reads those three members of `json`. Faults go to the JsonReader.
  void addLayer(StringRef name, JsonValue json);

  /// Whether any layer has an `allow` rule.
  bool listsOps() const;

  struct Verdict {
    /// Neither is set if no rule speaks of the op.
    bool allowed = false;
    std::optional<Refusal> refusal;
  };
  Verdict judge(Operation *op, const Shapes &shapes) const;

private:
  struct Rule {
    /// Every op, if empty.
    OpSet ops;
    OpSet except;
    /// The rule applies if each holds for some tensor that it covers.
    std::vector<Condition> when;
    /// Each must hold for every tensor that it covers.
    std::vector<Condition> needs;
    std::string because;

    bool covers(Operation *op) const;
    bool applies(Operation *op, const Shapes &shapes) const;
    /// The first of `needs` that fails, or their number.
    size_t progress(Operation *op, const Shapes &shapes) const;
  };
  struct Layer {
    std::string name;
    std::vector<Rule> allow, require, deny;
  };

  static std::vector<Rule> readRules(JsonValue list, ArrayRef<StringRef> keys);
  static std::optional<Refusal> veto(const Layer &layer, Operation *op,
                                     const Shapes &shapes);
  static Refusal unmet(const Layer &layer, const Rule &rule, size_t failed,
                       Operation *op, const Shapes &shapes);

  std::vector<Layer> layers;
};

} // namespace tac
