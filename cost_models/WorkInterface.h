// The op interface by which another dialect's ops give their arithmetic counts.
#pragma once

#include "tac/cost_models/OpWork.h"
#include "tac/dialect/Shapes.h"

#include "mlir/IR/OpDefinition.h"

namespace tac {

class WorkInterface;

namespace detail {
// NOLINTBEGIN(bugprone-crtp-constructor-accessibility): MLIR makes these.
struct WorkInterfaceTraits {
  struct Concept {
    void (*describe)(const Concept *, Operation *, const Shapes &, OpWork &);
  };

  template <typename Op>
  struct Model : Concept {
    using Interface = WorkInterface;
    Model()
        : Concept{
              [](const Concept *, Operation *op, const Shapes &shapes,
                 OpWork &work) { cast<Op>(op).describeWork(shapes, work); }} {}
  };

  template <typename Derived>
  struct FallbackModel : Concept {
    using Interface = WorkInterface;
    FallbackModel()
        : Concept{[](const Concept *self, Operation *op, const Shapes &shapes,
                     OpWork &work) {
            static_cast<const Derived *>(self)->describeWork(op, shapes, work);
          }} {}
  };

  template <typename Derived, typename Op>
  struct ExternalModel : FallbackModel<Derived> {
    using ConcreteEntity = Op;
  };
};
// NOLINTEND(bugprone-crtp-constructor-accessibility)
} // namespace detail

/// An op takes part by listing `WorkInterface::Trait` and defining
/// `describeWork`. For an op that cannot be changed, attach a
/// `WorkInterface::ExternalModel` whose `describeWork` takes the op first.
class WorkInterface
    : public mlir::OpInterface<WorkInterface, detail::WorkInterfaceTraits> {
public:
  using OpInterface::OpInterface;

  /// Sets `work.arithmetic` and `work.opClass`. The sizes and the type are
  /// already filled in, and may be corrected.
  void describeWork(const Shapes &shapes, OpWork &work) {
    getImpl()->describe(getImpl(), getOperation(), shapes, work);
  }
};

} // namespace tac

MLIR_DECLARE_EXPLICIT_TYPE_ID(tac::WorkInterface)
