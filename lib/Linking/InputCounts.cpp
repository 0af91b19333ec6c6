// Counts the inputs that a shader reads, in any form of the IR.

#include "nir/Linking/InputCounts.h"
#include "Slots.h"

#include "llvm/Support/MathExtras.h"

using namespace nir;
using namespace nir::linking;

/// Visits each instruction that reads a user input, with the deref it reads.
static void forEachInputRead(const Shader &S,
                             function_ref<void(const Inst &, Value)> Visit) {
  for (const Function *F : S.functions()) {
    for (const Inst &I : F->instructions()) {
      if (I.isALU() || I.isDeref())
        continue;
      for (Value Operand : I.operands()) {
        if (!Operand->isDeref() || Operand->mode() != Mode::Input)
          continue;
        const Variable *Input = variableOf(Operand);
        if (Input && !Input->isBuiltIn())
          Visit(I, Operand);
      }
    }
  }
}

InputCounts nir::countInputs(const Shader &S, bool Patch) {
  SmallVector<uint8_t, 128> BitsOfSlot;
  auto Mark = [&](const InterfacePart &Vector, unsigned Components) {
    if (Vector.Decor.Patch != Patch)
      return;
    forEachScalar(Vector, [&](Slot Place, unsigned Component) {
      if (Place.Index >= BitsOfSlot.size())
        BitsOfSlot.resize(llvm::alignTo(Place.Index + 1, 4));
      if (Components >> Component & 1)
        BitsOfSlot[Place.Index] = Vector.Ty->BitSize;
    });
  };
  forEachInputRead(S, [&](const Inst &Read, Value Deref) {
    bool IsWhole = Deref->is(Op::DerefVar) && !Deref->type().isScalarOrVector();
    InterfacePart Part = InterfacePart::of(*variableOf(Deref), S.stage());
    unsigned Components = ~0U;
    if (!IsWhole) {
      InterfaceAccess Access = InterfaceAccess::of(Deref, S.stage());
      Part = Access.IsDynamic ? Part : Access.Part;
      if (!Access.IsDynamic && !Read.is(Op::CopyDeref) &&
          !Read.has(op::AnyEffect))
        Components = Read.usedComponents();
    }
    Part.forEachVector([&](const InterfacePart &Vector, ArrayRef<uint32_t>) {
      Mark(Vector, Components);
    });
  });

  InputCounts Counts;
  unsigned Bits = 0;
  for (size_t First = 0; First != BitsOfSlot.size(); First += 4) {
    unsigned Before = Bits;
    for (size_t Index = First; Index != First + 4; ++Index)
      Bits += BitsOfSlot[Index];
    Counts.Slots += Bits != Before;
  }
  Counts.Components = llvm::divideCeil(Bits, 32);
  return Counts;
}

SmallVector<const Variable *> nir::unusedInputs(const Shader &S) {
  SmallVector<bool, 64> IsRead(S.numVariableIds());
  forEachInputRead(S, [&](const Inst &, Value Deref) {
    IsRead[variableOf(Deref)->Id] = true;
  });
  SmallVector<const Variable *> Unused;
  for (const Variable *Var : S.variables())
    if (isUserVariable(*Var, Mode::Input) && !IsRead[Var->Id])
      Unused.push_back(Var);
  return Unused;
}
