// The verifier's findings, with the place, so that the parser can point at it.

#ifndef NIR_LIB_IR_VERIFIER_VIOLATION_H
#define NIR_LIB_IR_VERIFIER_VIOLATION_H

#include "nir/IR/Shader.h"

namespace nir {

struct Violation {
  std::string Message;
  const Inst *At = nullptr;
  const Variable *Var = nullptr;
};

std::optional<Violation> findViolation(const Function &F);
/// Of its variables, modes and signatures.
std::optional<Violation> findViolation(const Shader &S);
std::optional<Violation> findRecursion(const Shader &S);
Error toError(const IRUnit &Unit, const Violation &Found);

constexpr bool isValidBitSize(unsigned Bits) {
  return Bits == 1 || Bits == 8 || Bits == 16 || Bits == 32 || Bits == 64;
}

/// A quick way for most instructions to pass `checkInst`.
bool isValidArithmetic(const Inst &I);

// Each of these says what is wrong, or nothing.

/// Of the result and operands, against the op's signature.
std::string checkSizes(const InstDesc &Desc, ArrayRef<unsigned> OperandSizes);
/// All that can be told without looking at control flow.
std::string checkInst(const Function &F, const Inst &I);
std::string checkVariable(const Variable &Var, Stage S);

} // namespace nir

#endif // NIR_LIB_IR_VERIFIER_VIOLATION_H
