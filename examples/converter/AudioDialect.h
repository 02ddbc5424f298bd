// The converter's own dialect, whose ops take part in planning.
#pragma once

#include "tac/cost_models/WorkInterface.h"

#include "mlir/IR/Dialect.h"

namespace audio {

/// A config's rules name it "audio.fft"; the interface says how much it does.
class FftOp
    : public mlir::Op<FftOp, mlir::OpTrait::OneResult,
                      mlir::OpTrait::OneOperand, tac::WorkInterface::Trait> {
public:
  using Op::Op;
  static llvm::StringRef getOperationName() { return "audio.fft"; }
  static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }

  static FftOp create(mlir::OpBuilder &builder, mlir::Location location,
                      mlir::Value signal) {
    return llvm::cast<FftOp>(builder.create(
        {location, getOperationName(), signal, signal.getType()}));
  }

  void describeWork(const tac::Shapes &shapes, tac::OpWork &work) {
    uint64_t samples = shapes.elements(getOperand());
    work.arithmetic = 5 * samples * llvm::Log2_64_Ceil(samples);
  }
};

class AudioDialect : public mlir::Dialect {
public:
  explicit AudioDialect(mlir::MLIRContext *context)
      : Dialect(getDialectNamespace(), context,
                mlir::TypeID::get<AudioDialect>()) {
    addOperations<FftOp>();
  }
  static llvm::StringRef getDialectNamespace() { return "audio"; }
};

} // namespace audio
