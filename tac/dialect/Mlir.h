// The MLIR vocabulary types that the project uses unqualified.
#pragma once

#include "tac/support/Error.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinOps.h"

namespace tac {

using mlir::Attribute;
using mlir::Block;
using mlir::Location;
using mlir::MLIRContext;
using mlir::ModuleOp;
using mlir::NamedAttribute;
using mlir::OpBuilder;
using mlir::Operation;
using mlir::RankedTensorType;
using mlir::StringAttr;
using mlir::Type;
using mlir::TypeRange;
using mlir::Value;
using mlir::ValueRange;
using mlir::func::CallOp;
using mlir::func::FuncOp;
using mlir::func::ReturnOp;

} // namespace tac
