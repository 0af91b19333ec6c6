// Merges loads from uniform buffers while they still have derefs, for export.
//
// A driver merges neighbouring loads at best: not across a member that is
// unused, nor from different blocks. SPIR-V cannot load across members either,
// but it may declare a binding twice. The first declaration stays as it is.

#include "nir/Transforms/Memory/UniformRows.h"

#include "nir/IR/Builder.h"
#include "nir/IR/Deref.h"
#include "nir/Transforms/Float.h"
#include "nir/Transforms/Memory.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/MapVector.h"

using namespace nir;

constexpr unsigned BytesPerRowWord = 4;

std::optional<UniformWords> UniformWords::loadedBy(const Inst &I) {
  // Beyond any device's uniform buffers, and far from overflow.
  constexpr uint64_t MaxOffset = 1 << 28;
  if (!I.is(Op::LoadDeref) || I.operand(0)->mode() != Mode::Ubo ||
      I.bitSize() != 32 || !I.isPure() || !hasConstantPath(I.operand(0)))
    return std::nullopt;
  uint64_t Offset = 0;
  Value Deref = I.operand(0);
  for (; !Deref->is(Op::DerefVar); Deref = Deref->operand(0)) {
    const Type &Outer = Deref->operand(0)->type();
    if (Outer.isStruct()) {
      Offset += uint32_t(Outer.Members[Deref->get(attr::Index)].Decor.Offset);
      continue;
    }
    uint64_t Index = Deref->operand(1).asUInt();
    if (Index >= Outer.numChildren() || Outer.Length.isSymbolic())
      return std::nullopt;
    Offset += Index * (Outer.Stride ? Outer.Stride : BytesPerRowWord);
  }
  uint32_t Step = std::max(I.operand(0)->type().Stride, BytesPerRowWord);
  if (Deref->type().isArray() || (Offset | Step) >= MaxOffset ||
      (Offset | Step) % BytesPerRowWord)
    return std::nullopt;
  return UniformWords{&Deref->variable(), uint32_t(Offset / BytesPerRowWord),
                      Step / BytesPerRowWord};
}

namespace {

/// Merges the loads of one function from one buffer.
class RowMerger {
public:
  /// Loads with the same `Region` run together; those of region 0 always run.
  void add(const Inst &I, const UniformWords &Words, uint32_t Region);
  void merge(ShaderEditor Editor, const Function &F);

private:
  struct RowLoad {
    const Inst *I;
    UniformWords Words;
    uint32_t Region;
  };
  struct Row {
    /// Up to the last word that is used.
    uint32_t Width = 0;
    /// Where the first load that reads it starts, and whether one differs.
    std::optional<uint32_t> FirstLoaded;
    bool IsShared = false;
    bool HasIntegers = false;
    /// Whether all that is read of it are relaxed floats.
    bool IsRelaxed = true;
    uint32_t MemberIndex = 0;
  };

  static SmallVector<unsigned, MaxComponents> usedComponentsOf(const Inst &I);
  void measureRows();
  void trimLastRow();
  bool canWiden(const RowLoad &Load) const;
  bool sharesRow(const RowLoad &Load) const;
  void describeRows();
  const Variable &declareRows(ShaderEditor Editor);
  void widen(FunctionEditor Editor, const RowLoad &Load, const Variable &View);

  SmallVector<RowLoad, 0> Loads;
  llvm::DenseMap<uint32_t, Row> Rows;
  /// For each region, how many words the buffer must have if it runs.
  llvm::DenseMap<uint32_t, uint32_t> KnownWords;
};

} // namespace

SmallVector<unsigned, MaxComponents>
RowMerger::usedComponentsOf(const Inst &I) {
  SmallVector<unsigned, MaxComponents> Used;
  for (unsigned Component = 0; Component != I.numComponents(); ++Component)
    if (I.numUses(Component))
      Used.push_back(Component);
  return Used;
}

void RowMerger::add(const Inst &I, const UniformWords &Words, uint32_t Region) {
  Loads.push_back({&I, Words, Region});
  uint32_t &Known = KnownWords[Region];
  Known = std::max(Known, Words.wordOf(I.numComponents() - 1) + 1);
}

void RowMerger::measureRows() {
  for (const RowLoad &Load : Loads) {
    for (unsigned Component : usedComponentsOf(*Load.I)) {
      uint32_t &Width = Rows[Load.Words.rowOf(Component)].Width;
      Width = std::max(Width, Load.Words.wordOf(Component) % WordsPerRow + 1);
    }
  }
}

/// The last row that is always read may go on with members that a branch
/// guards. It can serve the loads of either part, so the larger number get it.
void RowMerger::trimLastRow() {
  uint32_t Certain = KnownWords.lookup(0), Index = Certain / WordsPerRow;
  int Balance = 0;
  for (const RowLoad &Load : Loads)
    if (Load.Words.rowOf(0) == Index)
      Balance += Load.Words.First < Certain ? !canWiden(Load) : -1;
  if (Balance > 0)
    Rows[Index].Width = std::min(Rows[Index].Width, Certain % WordsPerRow);
}

/// The range that is bound may end before a member that a branch guards.
bool RowMerger::canWiden(const RowLoad &Load) const {
  uint32_t InBounds =
      std::max(KnownWords.lookup(0), KnownWords.lookup(Load.Region));
  return llvm::all_of(usedComponentsOf(*Load.I), [&](unsigned Component) {
    uint32_t Index = Load.Words.rowOf(Component);
    uint32_t End = Index * WordsPerRow + Rows.lookup(Index).Width;
    return Load.Words.wordOf(Component) < End && End <= InBounds;
  });
}

void RowMerger::describeRows() {
  for (const RowLoad &Load : Loads) {
    bool IsFloat = Load.I->operand(0)->type().leaf().Kind == TypeKind::Float;
    for (unsigned Component : usedComponentsOf(*Load.I)) {
      Row &Read = Rows[Load.Words.rowOf(Component)];
      if (!Read.FirstLoaded)
        Read.FirstLoaded = Load.Words.First;
      Read.IsShared |= Read.FirstLoaded != Load.Words.First;
      Read.HasIntegers |= !IsFloat;
      Read.IsRelaxed &= IsFloat && Load.I->hasFlag(flag::Relaxed);
    }
  }
}

bool RowMerger::sharesRow(const RowLoad &Load) const {
  return llvm::any_of(usedComponentsOf(*Load.I), [&](unsigned Component) {
    return Rows.lookup(Load.Words.rowOf(Component)).IsShared;
  });
}

const Variable &RowMerger::declareRows(ShaderEditor Editor) {
  SmallVector<uint32_t, 16> Indices;
  for (const RowLoad &Load : Loads)
    for (unsigned Component : usedComponentsOf(*Load.I))
      Indices.push_back(Load.Words.rowOf(Component));
  llvm::sort(Indices);
  Indices.erase(std::unique(Indices.begin(), Indices.end()), Indices.end());

  SmallVector<Member, 16> Members;
  for (uint32_t Index : Indices) {
    Row &Read = Rows[Index];
    Read.MemberIndex = Members.size();
    // Only an integer is sure to keep any bits.
    const Type &Scalar = Context::scalarType(
        Read.HasIntegers ? TypeKind::UInt : TypeKind::Float, 32);
    Members.push_back({&Context::vectorType(Scalar, Read.Width)});
    Members.back().Decor.Offset = Index * WordsPerRow * BytesPerRowWord;
    Members.back().Decor.Relaxed = Read.IsRelaxed;
  }
  Variable View = *Loads.front().Words.Buffer;
  std::string Name = View.Name.empty() ? "" : (View.Name + "_rows").str();
  View.Name = Name;
  View.Ty = &Editor.shader().context().structType({}, Members, true);
  View.Decor.Relaxed = false;
  return Editor.addVariable(View);
}

void RowMerger::widen(FunctionEditor Editor, const RowLoad &Load,
                      const Variable &View) {
  Builder B(Editor, *Load.I);
  B.Loc = Load.I->loc();
  ValueVector Results(Load.I->numComponents());
  const Inst *Whole = nullptr;
  uint32_t LoadedRow = 0;
  for (unsigned Component : usedComponentsOf(*Load.I)) {
    uint32_t Index = Load.Words.rowOf(Component);
    B.Flags = Rows[Index].IsRelaxed ? flag::Relaxed : 0;
    if (std::exchange(LoadedRow, Index) != Index || !Whole)
      Whole = &B.load(B.derefStruct(B.derefVar(View), Rows[Index].MemberIndex));
    Results[Component] =
        Whole->result(Load.Words.wordOf(Component) % WordsPerRow);
  }
  Editor.replace(*Load.I, Results);
}

void RowMerger::merge(ShaderEditor Editor, const Function &F) {
  measureRows();
  trimLastRow();
  llvm::erase_if(Loads, [&](const RowLoad &Load) { return !canWiden(Load); });
  describeRows();
  llvm::erase_if(Loads, [&](const RowLoad &Load) { return !sharesRow(Load); });
  // SPIR-V allows a structure 16,383 members.
  constexpr size_t MaxLoads = 16383 / MaxComponents;
  Loads.truncate(std::min(Loads.size(), MaxLoads));
  if (Loads.empty())
    return;
  const Variable &View = declareRows(Editor);
  for (const RowLoad &Load : Loads)
    widen(Editor.edit(F), Load, View);
}

static void mergeUniformLoads(ShaderEditor &Editor) {
  const Function &F = Editor.shader().entryPoint();
  llvm::MapVector<const Variable *, RowMerger> Buffers;
  // The precision of a row depends on what else the shader reads of it.
  bool KeepsRelaxed = hasInvariantOutput(Editor.shader());
  uint32_t NumRegions = 1, Outermost = 0;
  for (const Block &B : F.blocks()) {
    uint32_t Region = B.parent() ? NumRegions++ : Outermost;
    for (const Inst &I : B.instructions()) {
      if (std::optional<UniformWords> Words = UniformWords::loadedBy(I)) {
        if (!KeepsRelaxed || !I.hasFlag(flag::Relaxed))
          Buffers[Words->Buffer].add(I, *Words, Region);
      } else if (I.is(Op::Return) || I.is(Op::Terminate) ||
                 I.is(Op::TerminateIf) || I.has(op::AnyEffect)) {
        Region = NumRegions++;
        Outermost = B.parent() ? NumRegions++ : Region;
      }
    }
  }
  for (auto &Entry : Buffers)
    Entry.second.merge(Editor, F);
}

constinit const ShaderPass nir::UniformLoadMerging{
    {"merge-uniform-loads", "Load each row of a uniform buffer at once"},
    mergeUniformLoads};
