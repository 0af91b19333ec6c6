// Operations that NIR only carries. The grammar tells their ids from literals.

#include "../Translation.h"

using namespace nir;
using namespace nir::spirv;

/// Adds the instruction's operands for it.
static ForeignOperand passOperand(Translation &T, Id Operand,
                                  ScalarList &Into) {
  const Definition &Def = T.use(Operand);
  if (Def.Is == IdKind::Pointer ||
      (Def.Ty && Def.Ty->Kind == TypeKind::Pointer)) {
    Into.push_back(deref(T, T.pointer(Operand)));
    return {ForeignOperand::Pointer};
  }
  if (Def.Ty && Def.Ty->isScalarOrVector()) {
    llvm::append_range(Into, T.scalars(Def));
    return {.Is = ForeignOperand::Scalars, .Ty = Def.Ty};
  }
  const Pointer &Place = Def.Is == IdKind::Snapshot
                             ? *Def.Path
                             : T.Variables.temporary(T.dataType(Def.TypeId));
  if (Def.Is != IdKind::Snapshot)
    store(T, Place, Def);
  Into.push_back(deref(T, Place));
  return {ForeignOperand::Contents};
}

bool spirv::translateForeign(Translation &T, spv::Op Opcode) {
  const GrammarEntry Grammar = grammarOf(Opcode);
  StringRef Kinds = Grammar.Operands;
  if (T.Options.Flatten || !Grammar.isForeign() || Kinds.contains('?') ||
      Kinds.take_front() == "r")
    return false;
  const Type *Result =
      Kinds.consume_front("tr") ? &T.dataType(T.In[1]) : nullptr;
  const ArrayRef<uint32_t> Words = T.In.from(Result ? 3 : 1);
  T.expect(Words.size() <= Kinds.size(), "it has too many operands");

  SmallVector<ForeignOperand, 8> Forms;
  ScalarList Operands;
  for (auto [Letter, Word] : llvm::zip(Kinds, Words))
    Forms.push_back(Letter == 'l' ? ForeignOperand{.Word = Word}
                                  : passOperand(T, Word, Operands));
  const Pointer *Wide = nullptr;
  if (Result && !Result->isScalarOrVector()) {
    Wide = &T.Variables.temporary(*std::exchange(Result, nullptr));
    Forms.push_back({ForeignOperand::Result});
    Operands.push_back(deref(T, *Wide));
  }
  if (T.failed())
    return true;

  InstDesc Desc =
      Result ? InstDesc(Op::Foreign, Result->BitSize, Result->numComponents())
             : InstDesc(Op::Foreign);
  Desc.referTo(T.Ctx.foreign({Grammar.Name, uint32_t(Opcode), Forms, Result}));
  const Inst &Carried = T.B.create(Desc, Operands);
  if (Wide)
    defineLoaded(T, *Wide, {}, true);
  else if (Result)
    T.defineScalars(Carried.results());
  return true;
}
