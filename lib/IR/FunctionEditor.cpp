#include "nir/IR/Editor.h"

using namespace nir;

/// The slot that holds that constant, or the empty one where it belongs.
static Inst *&floatingSlot(std::vector<Inst *> &Table, Op O, unsigned BitSize,
                           uint64_t Bits) {
  size_t Index = (Bits + BitSize) * 0x9e3779b97f4a7c15 >> 40;
  for (;; ++Index) {
    Inst *&Slot = Table[Index & (Table.size() - 1)];
    if (!Slot || (Slot->desc().Attrs == Bits && Slot->bitSize() == BitSize &&
                  Slot->is(O)))
      return Slot;
  }
}

void FunctionEditor::growFloatingTable() {
  std::vector<Inst *> Larger(std::max<size_t>(128, F->Floating.size() * 4));
  for (Inst *I : F->Floating)
    if (I)
      floatingSlot(Larger, I->op(), I->bitSize(), I->Attrs) = I;
  F->Floating = std::move(Larger);
}

Value FunctionEditor::floating(Op O, unsigned BitSize, uint64_t Bits) {
  if (F->NumFloating * 2 >= F->Floating.size())
    growFloatingTable();
  Inst *&Slot = floatingSlot(F->Floating, O, BitSize, Bits);
  if (!Slot) {
    InstDesc Desc(O, BitSize);
    Desc.Attrs = Bits;
    Slot = &allocate(F->Ctx.Memory, Desc, {});
    ++F->NumFloating;
  }
  return *Slot;
}

Inst &FunctionEditor::allocate(Arena &Memory, const InstDesc &Desc,
                               ArrayRef<Value> Operands) {
  assert(Desc.NumComponents <= MaxComponents && "too many components");
  // The operands follow the instruction in memory.
  constexpr size_t HeadWords = sizeof(Inst) / sizeof(Value);
  auto *Words = Memory.allocate<Value>(HeadWords + Operands.size());
  for (size_t Index = 0; Index != Operands.size(); ++Index) {
    assert(Operands[Index] && "null operand");
    addUse(Words[HeadWords + Index] = Operands[Index].current());
  }
  const uint32_t Id = F->NumIds;
  F->NumIds += std::max<unsigned>(Desc.NumComponents, 1);
  Inst &I = *new (Words) Inst(Desc, Id);
  I.Operands = Words + HeadWords;
  I.NumOperands = I.OperandCapacity = Operands.size();
  return I;
}

Block &FunctionEditor::allocateBlock(Construct *Parent) {
  return *new (F->Ctx.Skeleton.allocate<Block>())
      Block(F->NumBlockIds++, Parent);
}

void FunctionEditor::link(Inst &I, Inst *Before, Block &B) {
  I.Life = Inst::State::Placed;
  I.Parent = &B;
  I.Next = Before;
  I.Previous = std::exchange(Before ? Before->Previous : F->Tail, &I);
  (I.Previous ? I.Previous->Next : F->Head) = &I;
  if (!B.First || B.First == Before)
    B.First = &I;
  ++F->Size;
  ++F->Counts[unsigned(I.op())];
}

Inst &FunctionEditor::addTerminator(const InstDesc &Desc,
                                    ArrayRef<Value> Operands, Inst *Before,
                                    Block &B) {
  B.Last = &allocate(F->Ctx.Skeleton, Desc, Operands);
  link(*B.Last, Before, B);
  return *B.Last;
}

void FunctionEditor::unlink(Inst &I) {
  assert(I.Life == Inst::State::Placed && "not in a block");
  (I.Previous ? I.Previous->Next : F->Head) = I.Next;
  (I.Next ? I.Next->Previous : F->Tail) = I.Previous;
  if (I.Parent->First == &I)
    I.Parent->First = I.isTerminator() ? nullptr : I.Next;
  --F->Size;
  --F->Counts[unsigned(I.op())];
}

[[gnu::flatten]] const Inst &FunctionEditor::insert(const Inst &Before,
                                                    const InstDesc &Desc,
                                                    ArrayRef<Value> Operands,
                                                    SourceLoc Loc) {
  assert(!has(Desc.Opcode, op::Terminator) && "use ControlFlowEditor");
  assert(Before.Life == Inst::State::Placed && "not in a block");
  Inst &I = allocate(F->Ctx.Memory, Desc, Operands);
  I.Loc = Loc;
  link(I, &writable(Before), *Before.Parent);
  F->note(Change::Insertion);
  return I;
}

const Inst &FunctionEditor::insertPhi(const Block &B, unsigned BitSize,
                                      ArrayRef<Value> Operands) {
  InstDesc Desc(Op::Phi, BitSize);
  if (!Operands.empty())
    return insert(B.front(), Desc, Operands);
  return insert(B.front(), Desc,
                SmallVector<Value, 4>(B.NumPredecessors, undef(BitSize)));
}

void FunctionEditor::move(const Inst &I, const Inst &Before) {
  assert(!I.isTerminator() && "use ControlFlowEditor");
  if (&I == &Before || I.Next == &Before)
    return;
  unlink(writable(I));
  link(writable(I), &writable(Before), *Before.Parent);
  F->note(Change::Insertion);
}

[[gnu::flatten]] void FunctionEditor::erase(const Inst &I) {
  for (unsigned Index = 0, End = I.numOperands(); Index != End; ++Index)
    dropUse(I.operand(Index));
  Inst &Dead = writable(I);
  unlink(Dead);
  Dead.NumOperands = 0;
  Dead.Life = Inst::State::Erased;
  F->note(Change::Removal);
}

void FunctionEditor::eraseIfDead(const Inst &I) {
  auto IsDead = [](const Inst &Candidate) {
    return !Candidate.hasUses() && Candidate.Life == Inst::State::Placed &&
           !Candidate.hasSideEffects();
  };
  if (!IsDead(I))
    return;
  SmallVector<Value, 16> Worklist = {I};
  while (!Worklist.empty()) {
    const Inst &Candidate = Worklist.pop_back_val().def();
    if (!IsDead(Candidate))
      continue;
    // Erasing leaves them where they are, and current.
    ArrayRef<Value> Operands(Candidate.Operands, Candidate.NumOperands);
    erase(Candidate);
    for (Value Operand : Operands)
      if (!Operand.numUses())
        Worklist.push_back(Operand);
  }
}

void FunctionEditor::replace(const Inst &I, ArrayRef<Value> With) {
  assert(With.size() == I.numComponents() && "one value for each component");
  auto *Forward = F->Ctx.allocate<Value>(With.size());
  Inst &Old = writable(I);
  erase(Old);
  for (size_t Component = 0; Component != With.size(); ++Component) {
    assert((With[Component] || !Old.Uses[Component]) && "still in use");
    Value New = With[Component] ? With[Component].current() : undef(I.BitSize);
    assert(&New.def() != &I && New.bitSize() == I.bitSize() && "bad value");
    writable(New.def()).Uses[New.component()] +=
        std::exchange(Old.Uses[Component], 0);
    Forward[Component] = New;
  }
  Old.Operands = Forward;
  Old.Life = Inst::State::Replaced;
  F->note(Change::Operand);
}

void FunctionEditor::setOperand(const Inst &I, unsigned Index, Value New) {
  Value Old = I.operand(Index);
  New = New.current();
  if (Old == New)
    return;
  dropUse(Old);
  addUse(I.Operands[Index] = New);
  F->note(Change::Operand);
}

void FunctionEditor::setDesc(const Inst &I, const InstDesc &New) {
  assert(!I.isTerminator() && !has(New.Opcode, op::Terminator) &&
         New.NumComponents <= I.NumComponents && "not a change in place");
  if (I.desc() == New)
    return;
  // With another op or shape, it is another instruction to any analysis.
  bool SameShape = I.Opcode == New.Opcode && I.BitSize == New.BitSize &&
                   I.NumComponents == New.NumComponents;
  --F->Counts[unsigned(I.op())];
  ++F->Counts[unsigned(New.Opcode)];
  static_cast<InstDesc &>(writable(I)) = New;
  F->note(SameShape ? Change::Attribute
                    : Change::Attribute | Change::Insertion | Change::Removal);
}

void FunctionEditor::setFlags(const Inst &I, uint8_t Flags) {
  if (std::exchange(writable(I).Flags, Flags) != Flags)
    F->note(Change::Attribute);
}

void FunctionEditor::setName(const Inst &I, StringRef Name) {
  if (F->nameOf(I) == Name)
    return;
  F->Names[I.id()] = F->Ctx.save(Name);
  F->note(Change::Attribute);
}

const Variable &FunctionEditor::addLocal(StringRef Name, const Type &Ty,
                                         const Decorations &Decor) {
  F->Locals.push_back(&ShaderEditor(F->Owner).allocateVariable(
      {.Name = Name, .Ty = &Ty, .VarMode = Mode::Local, .Decor = Decor}));
  F->note(Change::Interface);
  return *F->Locals.back();
}

void FunctionEditor::eraseLocalsIf(
    function_ref<bool(const Variable &)> ShouldErase) {
  size_t Before = F->Locals.size();
  llvm::erase_if(F->Locals,
                 [&](const Variable *Var) { return ShouldErase(*Var); });
  if (F->Locals.size() != Before)
    F->note(Change::Interface);
}
