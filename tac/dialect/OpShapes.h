// What the shape rules share. Private to the dialect; use ShapeRules.h.
#pragma once

#include "tac/dialect/Ops.h"
#include "tac/dialect/ShapeRules.h"

namespace tac {

/// Nothing if the operands make no sense.
using MaybeSizes = std::optional<Numbers>;

/// An op, as its shape rule sees it.
struct OpShapes {
  Operation *op;
  const Shapes &shapes;

  Numbers sizes(unsigned operand) const {
    return shapes.dimensions(op->getOperand(operand)).sizes;
  }
  MaybeSizes values(unsigned operand) const {
    return shapes.values(op->getOperand(operand));
  }
  int64_t option(StringRef name) const { return tfl::intOption(op, name); }
};

/// The shape that both broadcast to.
MaybeSizes broadcast(Numbers left, Numbers right);

/// The rules of convolutions, pools, products and recurrent layers, each of
/// which gives the shape of the first result. Null for other ops.
using LayerRule = MaybeSizes (*)(const OpShapes &);
LayerRule layerRuleOf(Operation *op);

} // namespace tac
