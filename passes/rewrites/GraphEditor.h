// Applying patterns to a copy of a function, and keeping track of where.
#pragma once

#include "tac/passes/rewrites/GraphPatterns.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/IntEqClasses.h"

namespace tac {

/// An op's position in the original function, constants included, names it
/// across copies.
struct EditedCopy {
  explicit EditedCopy(FuncOp function = nullptr) : function(function) {}

  mlir::OwningOpRef<FuncOp> function;
  /// For each op, the position of the one that it is or that it replaces.
  llvm::DenseMap<Operation *, unsigned> positions;
  /// Joins the positions whose edits build on one another.
  llvm::IntEqClasses sites;

  struct Edit {
    unsigned position;
    /// An index into the patterns.
    unsigned pattern;
  };
  std::vector<Edit> edits;
};

/// Whether a pattern applies anywhere. The function is as it was afterwards.
bool anyPatternApplies(FuncOp function, const PlanningContext &context,
                       ArrayRef<GraphPattern> patterns);

/// Applies the patterns wherever they match, also to the ops that they make,
/// except at the `banned` positions. A null pattern matches nothing.
EditedCopy editCopy(FuncOp function, const PlanningContext &context,
                    ArrayRef<GraphPattern> patterns,
                    const llvm::BitVector &banned);

} // namespace tac
