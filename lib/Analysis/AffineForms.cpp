// One sweep that carries sets of atoms through affine instructions.

#include "nir/Analysis/AffineForms.h"
#include "nir/Analysis/Uniformity.h"
#include "nir/IR/Text/Printer.h"

#include "llvm/ADT/StringExtras.h"

using namespace nir;

bool nir::isAffineIn(const Inst &I, unsigned Variables) {
  if (I.bitSize() != 32 || I.hasFlag(flag::Exact | flag::PreserveSpecial))
    return false;
  constexpr unsigned First = 1, Second = 2, Third = 4;
  switch (I.op()) {
  case Op::FNeg:
  case Op::FAdd:
  case Op::FSub:
    return true;
  case Op::FMul:
  case Op::FFma:
    return !(Variables & First) || !(Variables & Second);
  case Op::FDiv:
    return !(Variables & Second);
  case Op::FLrp:
    return !(Variables & Third) || Variables == Third;
  default:
    return false;
  }
}

AffineForms::AffineForms(const Function &F) {
  auto Uniform = F.get<Uniformity>();
  for (const Inst &I : F.instructions()) {
    if (!I.isALU())
      continue;
    unsigned Variables = 0;
    for (unsigned Index = 0; Index != I.numOperands(); ++Index)
      Variables |= unsigned(!Uniform->isUniform(I.operand(Index))) << Index;
    if (Variables && isAffineIn(I, Variables))
      combine(I, Variables);
  }
}

AffineForms::Atoms AffineForms::atomsOf(Value V) const {
  if (isAtom(V))
    return {V};
  const Value *Start = &Pool[Forms[V].Start];
  return Atoms(Start, Start + Forms[V].Size);
}

bool AffineForms::combine(const Inst &I, unsigned Variables) {
  Atoms Union;
  for (unsigned Index = 0; Index != I.numOperands(); ++Index)
    if (Variables >> Index & 1)
      for (Value Atom : atomsOf(I.operand(Index)))
        if (!llvm::is_contained(Union, Atom))
          Union.push_back(Atom);
  if (Union.size() > MaxAtoms)
    return false;
  Forms[I] = {uint32_t(Pool.size()), uint32_t(Union.size())};
  Pool.append(Union);
  return true;
}

void AffineForms::print(raw_ostream &OS, const Function &F) const {
  FunctionPrinter Printer(F);
  for (const Inst &I : F.instructions()) {
    if (!I.isALU() || isAtom(I))
      continue;
    OS << "  " << Printer.name(Value(I)) << " = affine(";
    llvm::ListSeparator Comma;
    for (Value Atom : atomsOf(I))
      OS << Comma << Printer.name(Atom);
    OS << ")\n";
  }
}
