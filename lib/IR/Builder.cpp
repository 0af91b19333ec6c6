#include "nir/IR/Builder.h"

#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Fold/Folder.h"
#include "nir/IR/Fold/ValueTable.h"

#include <bit>

using namespace nir;

[[gnu::always_inline]] inline const Inst &
Builder::findOrInsert(const InstDesc &Desc, ArrayRef<Value> Operands,
                      bool IsPure) {
  assert(Reachable && "building unreachable code");
  auto Insert = [&]() -> const Inst & {
    return Editor.insert(*Cursor, Desc, Operands, Loc);
  };
  return Numbering && IsPure ? Numbering->findOrAdd(Desc, Operands, Insert)
                             : Insert();
}

const Inst &Builder::create(const InstDesc &Desc, ArrayRef<Value> Operands) {
  return findOrInsert(Desc, Operands, Numbering && isPure(Desc, Operands));
}

Value Builder::alu(const InstDesc &Desc, ArrayRef<Value> Operands) {
  assert(isALU(Desc.Opcode) &&
         Operands.size() == infoOf(Desc.Opcode).operandKinds().size());
  // Callers may hold values that were replaced since.
  std::array<Value, 4> Current;
  for (size_t Index = 0; Index != Operands.size(); ++Index)
    Current[Index] = Operands[Index].current();
  Operands = {Current.data(), Operands.size()};

  if (Folds != Folding::None)
    if (Value Folded = fold(*this, Desc, Operands))
      return Folded;
  return findOrInsert(Desc, Operands, /*IsPure=*/true);
}

Value Builder::alu(Op O, ArrayRef<Value> Operands) {
  assert(!has(O, op::Conversion) && "use convert");
  unsigned BitSize = op::fixedSize(infoOf(O).resultKind());
  InstDesc Desc(O, BitSize ? BitSize : Operands[O == Op::BCSel].bitSize());
  Desc.Flags = Flags;
  return alu(Desc, Operands);
}

Value Builder::convert(Op O, unsigned BitSize, Value From) {
  if (BitSize == From.bitSize() &&
      (O == Op::F2F || O == Op::I2I || O == Op::U2U))
    return From;
  InstDesc Desc(O, BitSize);
  Desc.Flags = Flags;
  return alu(Desc, From);
}

Value Builder::deref(InstDesc &Desc, Mode Where, ArrayRef<Value> Operands) {
  return findOrInsert(Desc.set(attr::DerefMode, Where), Operands,
                      /*IsPure=*/true);
}

Value Builder::derefVar(const Variable &Var) {
  return deref(InstDesc(Op::DerefVar, 32).referTo(Var), Var.VarMode, {});
}

Value Builder::derefParam(unsigned Index) {
  const Parameter &Param = function().parameters()[Index];
  return deref(
      InstDesc(Op::DerefParam, 32).referTo(*Param.Ty).set(attr::Index, Index),
      *Param.Reference, {});
}

Value Builder::derefCast(Value Address, const Type &Ty, unsigned Alignment) {
  return deref(InstDesc(Op::DerefCast, 32)
                   .referTo(Ty)
                   .set(attr::AlignLog2, std::countr_zero(Alignment | 256)),
               Mode::Global, Address);
}

Value Builder::derefArray(Value Parent, Value Index, bool NonUniform) {
  InstDesc Desc(Op::DerefArray, 32);
  Desc.Flags = NonUniform ? flag::NonUniform : 0;
  return deref(Desc.referTo(*Parent->type().Element), Parent->mode(),
               {Parent, Index});
}

Value Builder::derefStruct(Value Parent, unsigned MemberIndex) {
  return deref(InstDesc(Op::DerefStruct, 32)
                   .referTo(Parent->type().child(MemberIndex))
                   .set(attr::Index, MemberIndex),
               Parent->mode(), Parent);
}

Value Builder::derefChild(Value Parent, unsigned Index) {
  return Parent->type().isStruct() ? derefStruct(Parent, Index)
                                   : derefArray(Parent, int32(Index));
}

const Inst &Builder::load(Value Deref, uint8_t Access) {
  const Type &Ty = Deref->type();
  InstDesc Desc(Op::LoadDeref, Ty.BitSize, Ty.numComponents());
  Desc.Flags = Flags & flag::Relaxed;
  return create(Desc.set(attr::Access, Access), Deref);
}

const Inst &Builder::store(Value Deref, ArrayRef<Value> Components,
                           uint8_t Access) {
  SmallVector<Value, 1 + MaxComponents> Operands = {Deref};
  llvm::append_range(Operands, Components);
  return create(InstDesc(Op::StoreDeref).set(attr::Access, Access), Operands);
}

void Builder::enter(const Block &B) {
  Reachable = !B.predecessors().empty();
  moveToStart(B);
  if (Numbering)
    Numbering->enter(B);
}

const Construct &Builder::begin(Op Kind, Value Condition) {
  assert(Reachable && "building unreachable code");
  const Construct &C =
      ControlFlowEditor(Editor).insertConstruct(Kind, *Cursor, Condition, Loc);
  enter(C.first());
  return C;
}

const Construct &Builder::beginIf(Value Condition) {
  return begin(Op::If, Condition);
}
const Construct &Builder::beginLoop() { return begin(Op::Loop, {}); }
const Construct &Builder::beginScope() { return begin(Op::Scope, {}); }

void Builder::beginElse(const Construct &If) { enter(If.firstOfElse()); }

void Builder::end(const Construct &C) {
  // An else that was never begun must be known to lead here from the if.
  if (Numbering && C.isIf() && !Numbering->wasEntered(C.firstOfElse()))
    Numbering->enter(C.firstOfElse());
  ControlFlowEditor(Editor).removeIfUnreachable(C.after());
  enter(C.after());
}

void Builder::jump(Op Jump, const Construct *Target, ArrayRef<Value> Results) {
  const Block &B = block();
  ControlFlowEditor Flow(Editor);
  if (Cursor->isTerminator() && !B.opens())
    Flow.setJump(B, Jump, Target, Results, Loc);
  else
    Flow.truncate(*Cursor, Jump, Target, Results);
  moveToEnd(B);
  Reachable = false;
}

Value Builder::merge(const Construct &If, Value Then, Value Else) {
  SmallVector<Value, 2> Incoming;
  for (const Block *Predecessor : If.after().predecessors())
    Incoming.push_back(Predecessor == &If.lastOfThen() ? Then : Else);
  if (Incoming.front() == Incoming.back())
    return Incoming.front();
  return Editor.insertPhi(If.after(), Then.bitSize(), Incoming);
}
