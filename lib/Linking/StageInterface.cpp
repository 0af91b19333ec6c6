// Scans a stage for the uses of its interface, and edits them.

#include "StageInterface.h"

#include <bit>

using namespace nir;
using namespace nir::linking;

static bool holdsUniforms(Mode M) {
  return M == Mode::Ubo || M == Mode::PushConstant;
}

void StageInterface::scan() {
  const Function &F = function();
  Accesses.clear();
  Buffers.clear();
  Order = IdMap<uint32_t>(F.numIds());
  FirstExit = FirstDiscard = ~0U;
  NumUniformWords = 0;
  FirstPushed = INT32_MAX;
  LastPushed = INT32_MIN;
  Sizes = {};
  uint32_t Position = 0, Stretch = 0;
  uint8_t AllFlags = 0;
  for (const Inst &I : F.instructions()) {
    Order[I] = ++Position;
    AllFlags |= I.flags();
    if (I.isALU())
      continue;
    if (I.isDeref()) {
      if (I.mode() == Direction && !I.hasUses())
        Accesses.push_back({&I, I, variableOf(I), Stretch});
      else if (I.is(Op::DerefVar) && holdsUniforms(I.mode()) &&
               !llvm::is_contained(Buffers, &I.variable()))
        Buffers.push_back(&I.variable());
      else if (picksPushedMember(I) && I.hasUses())
        notePushedMember(I);
    } else if (I.isTerminator() || I.is(Op::Barrier) || I.is(Op::EmitVertex)) {
      ++Stretch;
      if (I.is(Op::Return) || I.is(Op::Terminate))
        FirstExit = std::min(FirstExit, Position);
    } else if (I.is(Op::TerminateIf) || I.is(Op::Foreign)) {
      FirstDiscard = std::min(FirstDiscard, Position);
    } else if (!I.has(op::Image) && !I.isPhi()) {
      scanOperands(I, Stretch);
    }
  }
  HasRelaxedCode = AllFlags & flag::Relaxed;
}

void StageInterface::notePushedMember(const Inst &Deref) {
  FirstPushed = std::min(FirstPushed, offsetOfMember(Deref));
  LastPushed = std::max(LastPushed, offsetOfMember(Deref));
}

void StageInterface::scanOperands(const Inst &I, uint32_t Stretch) {
  for (Value Operand : I.operands()) {
    if (!Operand->isDeref())
      return;
    if (Operand->mode() == Direction)
      Accesses.push_back({&I, Operand, variableOf(Operand), Stretch});
    else if (holdsUniforms(Operand->mode()))
      NumUniformWords += std::popcount(I.usedComponents());
  }
}

const Inst &StageInterface::placeFor(const Span &Needed) const {
  const Inst *Place = Needed.First;
  for (const Construct *C = Place->block().parent(); C; C = C->parent()) {
    bool IsInThen =
        C->isIf() && Needed.FirstOrder <= Order[C->lastOfThen().terminator()];
    const Block &End = IsInThen ? C->lastOfThen() : C->last();
    if (C->isLoop() || Needed.LastOrder > Order[End.terminator()])
      Place = &C->opener();
  }
  return *Place;
}

void StageInterface::eraseWithOperands(const Inst &I) {
  FunctionEditor Entry = Editor.entryPoint();
  SmallVector<Value, 8> Operands(I.operands().begin(), I.operands().end());
  Entry.erase(I);
  for (Value Operand : Operands)
    if (!Operand->isErased())
      Entry.eraseIfDead(Operand.def());
}

void Replacements::add(Value Old, Value New) {
  auto [Found, IsNew] = EntryOf.try_emplace(&Old.def(), Entries.size());
  if (IsNew)
    Entries.push_back({&Old.def(), ValueVector(Old->numComponents())});
  Entries[Found->second].New[Old.component()] = New;
}

void Replacements::apply(bool KeepRest) {
  FunctionEditor Entry = Where.Editor.entryPoint();
  // Nothing is erased as dead until every new value has its users.
  SmallVector<Value, 64> MaybeDead;
  for (auto &[Old, New] : Entries) {
    const Inst *Rest = nullptr;
    for (unsigned Index = 0; Index != New.size(); ++Index) {
      if (New[Index]) {
        New[Index] = New[Index].current();
        MaybeDead.push_back(New[Index]);
      } else if (KeepRest && Old->numUses(Index)) {
        if (!Rest)
          Rest = &Entry.insert(*Old, Old->desc(), Old->operands(), Old->loc());
        New[Index] = Rest->result(Index);
      } else {
        New[Index] = Entry.undef(Old->bitSize());
      }
    }
    llvm::append_range(MaybeDead, Old->operands());
    Entry.replace(*Old, New);
  }
  for (Value Candidate : MaybeDead)
    if (!Candidate->isErased())
      Entry.eraseIfDead(Candidate.def());
}
