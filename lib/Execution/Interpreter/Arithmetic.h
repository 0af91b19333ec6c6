// ALU ops on values with bounds. The op table gives the bits; this gives how
// far from them a correct implementation may be.

#ifndef NIR_LIB_EXECUTION_INTERPRETER_ARITHMETIC_H
#define NIR_LIB_EXECUTION_INTERPRETER_ARITHMETIC_H

#include "Register.h"

#include "nir/IR/Fold/Evaluate.h"
#include "nir/IR/Type.h"

namespace nir::exec {

constexpr unsigned MaxALUOperands = 4;

/// An ALU instruction, apart from the values of its operands.
struct Operation {
  Op Opcode;
  uint8_t ResultSize;
  uint8_t NumOperands;
  /// Of these, `flag::Exact` promises that it is rounded once, to nearest.
  uint8_t Flags;
  std::array<uint8_t, MaxALUOperands> OperandSizes;
  const FloatControls *Controls;
  /// As in `InterpreterOptions`.
  bool SpirvShifts = false;

  /// One that takes two operands of the result's size.
  static Operation binary(Op O, unsigned Size, uint8_t Flags,
                          const FloatControls &Controls) {
    auto Bits = static_cast<uint8_t>(Size);
    return {O, Bits, 2, Flags, {Bits, Bits}, &Controls};
  }

  Datum operator()(Datum A, Datum B) const;
  void apply(const Register *const *Operands, LaneMask Lanes,
             Register &Result) const;
  /// Those of `Lanes` where `apply` has given a result that may be anything at
  /// all, and not merely one that the operands' bounds leave open.
  LaneMask findUndefined(const Register *const *Operands, LaneMask Lanes,
                         const Register &Result) const;

private:
  void applyToEach(const Register *const *Operands, LaneMask Lanes,
                   Register &Result) const;
};

/// What a 32-bit float may become if it is kept in 16 bits.
Datum relaxPrecision(Datum Value);

/// Between the words of fixed-function hardware and values of other sizes.
Datum resizeFromWord(Word Value, unsigned Size, bool IsFloat);
Word resizeToWord(Datum Value, unsigned Size, TypeKind Kind);

/// `Value`, with a bound that also covers `Other`.
Datum coverBoth(Datum Value, Datum Other, unsigned Size);

} // namespace nir::exec

#endif // NIR_LIB_EXECUTION_INTERPRETER_ARITHMETIC_H
