// Gives a shader's values their registers and its variables their cells.

#include "Program.h"

#include "../Layout.h"
#include "../VariableUsage.h"

#include "nir/IR/Deref.h"

#include <cstring>

namespace nir::exec {
namespace {

bool holdsWideScalar(const Type &Ty) {
  const Type &Leaf = Ty.leaf();
  return Leaf.BitSize == 64 || llvm::any_of(Leaf.Members, [](const Member &M) {
           return holdsWideScalar(*M.Ty);
         });
}

/// Booleans take 32 bits.
void packScalars(const Type &Ty, ArrayRef<uint64_t> &Scalars,
                 std::vector<uint8_t> &To) {
  if (!Ty.isScalar()) {
    for (uint32_t I = 0; I < Ty.numChildren(); ++I)
      packScalars(Ty.child(I), Scalars, To);
    return;
  }
  for (unsigned Bit = 0; Bit < (Ty.BitSize == 1 ? 32U : Ty.BitSize); Bit += 8)
    To.push_back(Scalars.front() >> Bit);
  Scalars = Scalars.drop_front();
}

} // namespace

Program::Program(const Shader &Code, const InterpreterOptions &Options)
    : Code(Code), Options(Options), Variables(Code.numVariableIds()),
      FirstCells(Code.numVariableIds()) {
  VariableUsage Usage(Code);
  for (const Variable *Var : Code.variables()) {
    if (Var->isBuiltIn() && Usage.has(*Var, VariableUsage::Written))
      WrittenBuiltIns.push_back(Var->Decor.Builtin);
    place(*Var);
    if (Var->isInputOrOutput())
      addInterface(*Var);
  }
  NumGlobalCells = NumCells;
  for (const Function *F : Code.functions())
    addFunction(*F);
  if (Code.pilot() && !Layouts.count(Code.pilot()))
    addFunction(*Code.pilot());
  clearCoverage();
}

void Program::place(const Variable &Var) {
  Variables[Var.Id] = &Var;
  if (Var.isDescriptor() || Var.VarMode == Mode::PushConstant ||
      Var.VarMode == Mode::Constant)
    return;
  bool InGroup = isGroupMemory(Var.VarMode);
  if (InGroup && holdsWideScalar(*Var.Ty))
    GroupCellBytes = 8;
  uint32_t &Count = InGroup ? NumGroupCells : NumCells;
  FirstCells[Var.Id] = Count;
  Count += Var.Ty->NumScalars;
}

void Program::addInterface(const Variable &Var) {
  std::vector<InterfaceScalar> &List =
      Var.VarMode == Mode::Input ? Inputs : Outputs;
  uint32_t NumVertices =
      isPerVertex(Var, Code.stage()) ? Var.Ty->numChildren() : 1;
  uint32_t Cell = firstCell(Var);
  for (uint32_t Vertex = 0; Vertex < NumVertices; ++Vertex)
    InterfacePart::of(Var, Code.stage())
        .forEachVector([&](const InterfacePart &Part, ArrayRef<uint32_t>) {
          const Type &Leaf = Part.Ty->leaf();
          for (unsigned I = 0; I < Part.Ty->numComponents(); ++I)
            List.push_back(
                {Cell++, Vertex, Leaf.BitSize, Leaf.Kind,
                 Part.Ty->isScalar() ? Part.Decor : Part.child(I).Decor});
        });
}

uint32_t Program::findFixedCell(const Inst &Deref,
                                uint32_t FirstRegister) const {
  if (!isOwnMemory(Deref.mode()) || !hasConstantPath(Deref))
    return NoCell;
  if (Deref.is(Op::DerefVar))
    return firstCell(Deref.variable());
  Value Base = Deref.operand(0);
  uint32_t First = FixedCells[FirstRegister + Base.id()];
  uint64_t Index = Deref.is(Op::DerefStruct) ? Deref.get(attr::Index)
                                             : Deref.operand(1).asUInt();
  return First != NoCell && Index < Base->type().numChildren()
             ? First + offsetOfChild(Base->type(), Index, false)
             : NoCell;
}

void Program::addFunction(const Function &F) {
  FunctionLayout &L = Layouts[&F];
  L.FirstRegister = NumRegisters;
  L.FirstArgument = L.FirstRegister + F.numIds();
  NumRegisters = L.FirstArgument + F.parameters().size();
  L.FirstLocalCell = NumCells;
  for (const Variable *Var : F.locals())
    place(*Var);
  L.NumLocalCells = NumCells - L.FirstLocalCell;
  L.FirstBlock = BlockSizes.size();
  BlockSizes.resize(L.FirstBlock + F.numBlockIds());

  FixedCells.resize(NumRegisters, NoCell);

  llvm::BitVector Seen(F.numIds());
  for (const Inst &I : F.instructions()) {
    BlockSizes[L.FirstBlock + I.block().id()] += !I.isTerminator();
    HasNonUniform |= I.hasFlag(flag::NonUniform);
    if (uint32_t Cell =
            I.isDeref() ? findFixedCell(I, L.FirstRegister) : NoCell;
        Cell != NoCell) {
      FixedCells[L.FirstRegister + I.id()] = Cell;
      FixedDerefs.emplace_back(L.FirstRegister + I.id(), variableOf(I));
    }
    if (I.is(Op::SpecConst))
      Constants.emplace_back(L.FirstRegister + I.id(), I.spec().Value);
    for (Value V : I.operands())
      if (V.isConstant() && !Seen[V.id()]) {
        Seen.set(V.id());
        Constants.emplace_back(L.FirstRegister + V.id(), V.asUInt());
      } else if (V.isUndef()) {
        Undefs.emplace_back(L.FirstRegister + V.id(), V.bitSize());
      }
  }
}

std::optional<uint64_t> Program::readConstant(const Variable &Table,
                                              uint64_t Offset, unsigned Size) {
  auto [Entry, IsNew] = PackedTables.try_emplace(&Table);
  if (ArrayRef<uint64_t> Scalars = Table.Initializer; IsNew)
    packScalars(*Table.Ty, Scalars, Entry->second);
  if (Offset + Size > Entry->second.size())
    return std::nullopt;
  uint64_t Bits = 0;
  std::memcpy(&Bits, &Entry->second[Offset], Size);
  return Bits;
}

void Program::clearCoverage() { BlockRan.assign(BlockSizes.size(), false); }

void Program::addCoverage(llvm::BitVector &Executed) const {
  for (size_t Block = 0; Block < BlockSizes.size(); ++Block)
    Executed.resize(Executed.size() + BlockSizes[Block], BlockRan[Block]);
}

} // namespace nir::exec
