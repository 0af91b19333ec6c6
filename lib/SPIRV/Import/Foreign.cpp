// Operations that NIR only carries. The grammar tells their ids from literals.

#include "Importer.h"

using namespace nir;
using namespace nir::spirv;

/// Adds the instruction's operands for it.
ForeignOperand Importer::passOperand(Id Operand, ScalarList &Into) {
  const Definition &Def = use(Operand);
  if (Def.Is == Kind::Pointer ||
      (Def.Ty && Def.Ty->Kind == TypeKind::Pointer)) {
    Into.push_back(deref(pointer(Operand)));
    return {ForeignOperand::Pointer};
  }
  if (Def.Ty && Def.Ty->isScalarOrVector()) {
    llvm::append_range(Into, scalars(Def));
    return {.Is = ForeignOperand::Scalars, .Ty = Def.Ty};
  }
  const Pointer &Place =
      Def.Is == Kind::Snapshot ? *Def.Path : temporary(dataType(Def.TypeId));
  if (Def.Is != Kind::Snapshot)
    store(Place, Def);
  Into.push_back(deref(Place));
  return {ForeignOperand::Contents};
}

bool Importer::translateForeign(spv::Op Opcode) {
  const GrammarEntry Grammar = grammarOf(Opcode);
  StringRef Kinds = Grammar.Operands;
  if (Options.Flatten || !Grammar.isForeign() || Kinds.contains('?') ||
      Kinds.startswith("r"))
    return false;
  const Type *Result = Kinds.consume_front("tr") ? &dataType(In[1]) : nullptr;
  const ArrayRef<uint32_t> Words = In.from(Result ? 3 : 1);
  expect(Words.size() <= Kinds.size(), "it has too many operands");

  SmallVector<ForeignOperand, 8> Forms;
  ScalarList Operands;
  for (auto [Letter, Word] : llvm::zip(Kinds, Words))
    Forms.push_back(Letter == 'l' ? ForeignOperand{.Word = Word}
                                  : passOperand(Word, Operands));
  const Pointer *Wide = nullptr;
  if (Result && !Result->isScalarOrVector()) {
    Wide = &temporary(*std::exchange(Result, nullptr));
    Forms.push_back({ForeignOperand::Result});
    Operands.push_back(deref(*Wide));
  }
  if (failed())
    return true;

  InstDesc Desc =
      Result ? InstDesc(Op::Foreign, Result->BitSize, Result->numComponents())
             : InstDesc(Op::Foreign);
  Desc.referTo(Ctx.foreign({Grammar.Name, uint32_t(Opcode), Forms, Result}));
  const Inst &Carried = B.create(Desc, Operands);
  if (Wide)
    defineLoaded(*Wide, {}, true);
  else if (Result)
    defineScalars(Carried.results());
  return true;
}
