// The flags that write a plan in a form that a stock runtime follows.
#pragma once

#include "Program.h"
#include "tac/passes/Partitioner.h"
#include "tac/support/Files.h"

namespace tac {

struct SplitFlags {
  cl::OptionCategory category{"Options for running a plan"};

  bool askForPlan() const { return false; }
  /// Makes the plan that is priced one that can be written.
  void adjust(Options &options) const {}
  /// Stages the files. It may change `model`, which is written afterwards.
  Error write(Model &model, const Plan &plan, OutputFiles &files) const {
    return Error::success();
  }
};

} // namespace tac
