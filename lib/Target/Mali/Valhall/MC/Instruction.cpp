// The registers that an instruction touches, and whether it is well formed.

#include "nir/Target/Mali/Valhall/Instruction.h"

#include "nir/Target/Mali/Valhall/Fau.h"

namespace nir::valhall {

RegisterMask Instruction::sourceRegisters(unsigned I) const {
  Source S = Sources[I];
  if (!S.isRegister())
    return 0;
  return registerRun(S.Index,
                     S.Swz == Swizzle::None ? info().Sources[I].Words : 1);
}

RegisterMask Instruction::readRegisters() const {
  RegisterMask Read = Staging.mask();
  for (unsigned I = 0; I < info().NumSources; ++I)
    Read |= sourceRegisters(I);
  return Read;
}

RegisterMask Instruction::killedRegisters() const {
  RegisterMask Killed = 0;
  for (unsigned I = 0; I < info().NumSources; ++I)
    if (Sources[I].LastUse)
      Killed |= registerRun(Sources[I].Index, info().Sources[I].Words);
  return Killed;
}

unsigned Instruction::writtenBytes() const {
  if (Mask != WriteMask::All)
    return Mask == WriteMask::Low ? 0x3 : 0xC;
  static constexpr uint8_t OfByteLane[] = {1, 2, 4, 8, 0x3, 0xC, 0xF, 0xF};
  if (Op == Opcode::LOAD_I8 || Op == Opcode::LD_PKA_I8)
    return OfByteLane[unsigned(get(field::ByteLane))];
  if (Op == Opcode::LOAD_I16 || Op == Opcode::LD_PKA_I16)
    return OfByteLane[4 + unsigned(get(field::HalfLane)) % 4];
  return 0xF;
}

static const char *findRangeMalformation(RegisterRange Range) {
  if (Range.First + Range.Count > NumRegisters)
    return "registers end at r63";
  if (Range.Count > 1 && Range.First % 2)
    return "a run of registers must start at an even one";
  return nullptr;
}

static const char *findSourceMalformation(Source S, const SourceInfo &Info) {
  if (!Info.takes(S.Swz))
    return "a source has a swizzle that it cannot take";
  if (((S.Abs || S.Neg) && !Info.AbsNeg) || (S.Not && !Info.Not))
    return "a source has a modifier that it cannot take";
  if (S.isRegister())
    return findRangeMalformation({S.Index, Info.Words});
  if (S.LastUse)
    return "only a register has a last use";
  if (Info.Words == 2 && S.Kind != SourceKind::Immediate && S.Index % 2)
    return "a 64-bit source must start at an even word";
  return nullptr;
}

const char *findMalformation(const Instruction &I) {
  const OpInfo &Info = I.info();
  if (I.Mods.Bits & ~Info.FieldMask)
    return "the opcode has no such modifier";
  for (RegisterRange Range : {I.Dest, I.Staging})
    if (const char *Problem = findRangeMalformation(Range))
      return Problem;
  for (unsigned S = 0; S < Info.NumSources; ++S)
    if (const char *Problem =
            findSourceMalformation(I.Sources[S], Info.Sources[S]))
      return Problem;
  FauRule Broken = checkFau(I);
  return Broken == FauRule::Satisfied ? nullptr : describe(Broken);
}

} // namespace nir::valhall
