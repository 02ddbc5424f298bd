// The flags that ask about a plan: explanations, reports and limits for CI.
#pragma once

#include "Program.h"
#include "tac/passes/Target.h"
#include "tac/plan/Plan.h"
#include "tac/support/Files.h"

namespace tac {

struct InsightFlags {
  cl::OptionCategory category{"Explanation options"};

  bool askForPlan() const { return false; }
  /// Stages the files that were asked for, and prints the answers to `out`.
  Error answer(const Plan &plan, StringRef modelName, OutputFiles &files,
               raw_ostream &out) const {
    return Error::success();
  }
  /// Fails if the plan passes a limit that was given.
  Error checkLimits(const Plan &plan) const { return Error::success(); }

  /// Whether to list the hardware instead of reading a model.
  bool askForListing() const { return false; }
  Error list(const Options &options, raw_ostream &out) const {
    return Error::success();
  }
};

} // namespace tac
