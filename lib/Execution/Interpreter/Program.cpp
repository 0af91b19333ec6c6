// Gives a shader's values their registers and its variables their cells, and
// summarises the effects of its constructs.

#include "Program.h"

#include "../Usage.h"

#include "nir/IR/Deref.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallPtrSet.h"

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

void addWrite(Value Deref, Effects &To) {
  const Inst &Root = rootOf(Deref);
  if (Root.is(Op::DerefVar))
    To.Variables.insert(&Root.variable());
  else if (Root.is(Op::DerefParam) && !Root.type().withoutArrays().isOpaque() &&
           Root.mode() != Mode::Ssbo && Root.mode() != Mode::Global)
    To.References.insert(&Root);
  else
    To.AnyBuffer = true;
}

} // namespace

Program::Program(const Shader &Code)
    : Code(Code), Variables(Code.numVariableIds()),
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

  WantedResults.resize(NumRegisters);
  llvm::BitVector Seen(F.numIds());
  for (const Inst &I : F.instructions()) {
    BlockSizes[L.FirstBlock + I.block().id()] += !I.isTerminator();
    if (I.isALU())
      WantedResults[L.FirstRegister + I.id()] =
          OtherResult | (I.bitSize() == 1 ? ZeroResult : 0);
    if (I.is(Op::SpecConst))
      Constants.emplace_back(L.FirstRegister + I.id(), I.spec().Value);
    for (Value V : I.operands())
      if (V.isConstant() && !Seen[V.id()]) {
        Seen.set(V.id());
        Constants.emplace_back(L.FirstRegister + V.id(), V.asUInt());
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

void Program::clearCoverage() {
  BlockRan.assign(BlockSizes.size(), false);
  MissingResults = WantedResults;
}

void Program::addCoverage(CoverageCounts &Counts) const {
  for (size_t Block = 0; Block < BlockSizes.size(); ++Block) {
    Counts.Instructions += BlockSizes[Block];
    Counts.Run += BlockRan[Block] ? BlockSizes[Block] : 0;
  }
  Counts.Arithmetic += NumRegisters - llvm::count(WantedResults, 0);
  Counts.Idle += NumRegisters - llvm::count(MissingResults, 0);
}

void Program::addEffects(const Inst &I, Effects &To) {
  switch (I.op()) {
  case Op::StoreDeref:
  case Op::CopyDeref:
  case Op::DerefAtomic:
  case Op::DerefAtomicSwap:
  case Op::ImageStore:
  case Op::ImageAtomic:
  case Op::ImageAtomicSwap:
    return addWrite(I.operand(0), To);
  case Op::StoreSsbo:
  case Op::SsboAtomic:
  case Op::SsboAtomicSwap:
    To.Variables.insert(&I.variable());
    return;
  case Op::StoreShared:
  case Op::SharedAtomic:
  case Op::SharedAtomicSwap:
    To.GroupMemory = true;
    return;
  case Op::StoreScratch:
    To.Scratch = true;
    return;
  case Op::StoreGlobal:
  case Op::GlobalAtomic:
  case Op::GlobalAtomicSwap:
    To.AnyBuffer = true;
    return;
  case Op::Terminate:
  case Op::TerminateIf:
  case Op::DemoteIf:
    To.Discards = true;
    return;
  case Op::EmitVertex:
  case Op::EndPrimitive:
    To.Emits = true;
    return;
  default:
    return;
  }
}

const Effects &Program::summarize(const void *Key, InstRange Code,
                                  const Construct *Region) {
  auto [Entry, IsNew] = Summaries.try_emplace(Key);
  Effects &Result = Entry->second;
  if (!IsNew)
    return Result;

  llvm::SmallPtrSet<const Construct *, 8> Targets;
  llvm::SetVector<const Function *> Callees;
  for (const Inst &I : Code) {
    addEffects(I, Result);
    Result.Returns |= I.is(Op::Return);
    if (I.is(Op::Break) || I.is(Op::Continue))
      Targets.insert(&I.construct());
    if (!I.is(Op::Call))
      continue;
    Callees.insert(&I.callee());
    for (Value Argument : I.operands())
      if (Argument->isDeref() &&
          (!isReadOnly(Argument->mode()) ||
           Argument->type().withoutArrays().Image.Storage))
        addWrite(Argument, Result);
  }
  for (size_t Next = 0; Next < Callees.size(); ++Next)
    for (const Inst &I : Callees[Next]->instructions()) {
      size_t NumReferences = Result.References.size();
      addEffects(I, Result);
      // The arguments of the outermost call stand for a callee's references.
      if (Result.References.size() > NumReferences)
        Result.References.pop_back();
      if (I.is(Op::Call))
        Callees.insert(&I.callee());
      for (Value Argument : I.operands())
        if (I.is(Op::Call) && Argument->isDeref() &&
            !isReadOnly(Argument->mode()))
          if (const Variable *Var = variableOf(Argument))
            Result.Variables.insert(Var);
    }
  for (const Construct *C = Region ? Region->parent() : nullptr; C;
       C = C->parent())
    if (Targets.count(C))
      Result.JumpsTo = C;
  return Result;
}

} // namespace nir::exec
