// Turns variables into SSA values. A first sweep finds how each is used and
// decides its fate; a second one rewrites its loads and stores.
//
// A dynamic index becomes a chain of selects if that is cheaper than memory. An
// array that only ever holds one constant in each element becomes a table: a
// load before the store would be undefined, so the order does not matter.

#include "nir/IR/Deref.h"
#include "nir/IR/SSABuilder.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Memory.h"

using namespace nir;

namespace {

/// What one access to memory is worth, in selects.
constexpr uint64_t SelectsPerAccess = 12;
/// The most scalars that a dynamically indexed variable may keep in registers.
constexpr uint32_t MaxSelectedScalars = 32;

enum class Fate : uint8_t { Stays, Dropped, Promoted, Table };

struct VariableUse {
  const Variable *Var = nullptr;
  /// The last function that named it.
  const Function *User = nullptr;
  bool Escapes = false;
  bool IsLoaded = false;
  bool StoresOnlyConstants = true;
  Fate Outcome = Fate::Stays;
  uint32_t NumAccesses = 0;
  /// What its dynamic indices would cost; 0 if it has none.
  uint64_t NumSelects = 0;
  SSABuilder::Slot FirstSlot = 0;
  SmallVector<const Inst *, 0> Stores = {};
  /// The constant variable that holds its contents.
  const Variable *Table = nullptr;
};

/// Where a deref points, counted in scalars.
struct ScalarPlace {
  VariableUse *Use = nullptr;
  /// With each dynamic index taken as 0.
  uint32_t Offset = 0;
  /// The number of places that the dynamic indices choose among; 0 if a
  /// constant index is out of bounds.
  uint32_t NumChoices = 1;
};

struct DynamicIndex {
  Value Index;
  uint32_t Length;
  uint32_t Stride;
};

bool fitsInSlots(const Type &Ty) {
  if (Ty.isStruct())
    return llvm::all_of(Ty.Members,
                        [](const Member &M) { return fitsInSlots(*M.Ty); });
  if (Ty.isArray())
    return !Ty.Length.isSymbolic() && fitsInSlots(*Ty.Element);
  return !Ty.isOpaque();
}

void addSlotsFor(const Type &Ty, SSABuilder &SSA) {
  if (!Ty.leaf().isStruct()) {
    SSA.addSlots(Ty.NumScalars, Ty.leaf().BitSize);
    return;
  }
  for (uint32_t Index = 0; Index != Ty.numChildren(); ++Index)
    addSlotsFor(Ty.child(Index), SSA);
}

class VariablePromoter {
public:
  VariablePromoter(ShaderEditor &Owner, const Function &F,
                   MutableArrayRef<VariableUse> Uses, bool AllowSelects)
      : Owner(Owner), Editor(Owner.edit(F)), F(F), B(Editor), SSA(Editor),
        Uses(Uses), AllowSelects(AllowSelects) {}

  void run() {
    for (const Inst &I : F.instructions())
      if (!I.isALU())
        survey(I);
    bool AnyChanges = false;
    for (VariableUse *Use : Seen) {
      decide(*Use);
      AnyChanges |= Use->Outcome != Fate::Stays;
    }
    if (AnyChanges) {
      findWritesOfLoops();
      for (const Block &Block : F.blocks())
        rewrite(Block);
      rewriteDerefs();
    }
  }

private:
  using Slot = SSABuilder::Slot;

  const ScalarPlace &placeOf(Value Deref) const {
    return Places[PlaceIndices.lookup(Deref)];
  }

  //===-- The first sweep
  //---------------------------------------------------===//

  void survey(const Inst &I) {
    if (I.isDeref())
      return surveyDeref(I);
    if (I.is(Op::LoadDeref) || I.is(Op::StoreDeref))
      return surveyAccess(I);
    if (I.isTerminator()) {
      const Construct *Parent = I.block().parent();
      if (I.is(Op::Loop) ||
          (Parent && Parent->isLoop() && &Parent->last() == &I.block()))
        StoresAndLoops.push_back(&I);
    } else if (!I.isPhi()) {
      for (Value Operand : I.operands())
        if (VariableUse *Use = placeOf(Operand).Use)
          Use->Escapes = true;
    }
  }

  void surveyDeref(const Inst &I) {
    if (I.mode() > Mode::Constant || I.is(Op::DerefParam))
      return;
    ScalarPlace Place =
        I.is(Op::DerefVar) ? placeOfVariable(I.variable()) : placeOfPart(I);
    if (!Place.Use)
      return;
    PlaceIndices[I] = Places.size();
    Places.push_back(Place);
    Derefs.push_back(&I);
  }

  ScalarPlace placeOfVariable(const Variable &Var) {
    // A table that this pass made has no entry, and nothing left to fold.
    if (Var.Id >= Uses.size())
      return {};
    VariableUse &Use = Uses[Var.Id];
    if (Var.VarMode == Mode::Private && &F != &F.shader().entryPoint()) {
      Use.Escapes = true;
      return {};
    }
    if (Use.User != &F) {
      Use.Var = &Var;
      Use.User = &F;
      Seen.push_back(&Use);
    }
    return {&Use};
  }

  ScalarPlace placeOfPart(const Inst &I) const {
    ScalarPlace Place = placeOf(I.operand(0));
    const Type &Parent = I.operand(0)->type();
    if (I.is(Op::DerefStruct)) {
      for (const Member &M : Parent.Members.take_front(I.get(attr::Index)))
        Place.Offset += M.Ty->NumScalars;
    } else if (!I.operand(1).isConstant()) {
      Place.NumChoices *= Parent.numChildren();
    } else if (I.operand(1).asUInt() < Parent.numChildren()) {
      Place.Offset += I.operand(1).asUInt() * I.type().NumScalars;
    } else {
      Place.NumChoices = 0;
    }
    return Place;
  }

  static uint64_t selectsFor(const Inst &Access, const ScalarPlace &Place) {
    if (Place.NumChoices <= 1)
      return 0;
    return uint64_t(Place.NumChoices - Access.is(Op::LoadDeref)) *
           Access.operand(0)->type().numComponents();
  }

  void surveyAccess(const Inst &I) {
    const ScalarPlace &Place = placeOf(I.operand(0));
    if (!Place.Use)
      return;
    VariableUse &Use = *Place.Use;
    ++Use.NumAccesses;
    Use.NumSelects += selectsFor(I, Place);
    if (I.is(Op::LoadDeref)) {
      Use.IsLoaded = true;
      return;
    }
    StoresAndLoops.push_back(&I);
    Use.StoresOnlyConstants &=
        Place.NumChoices == 1 &&
        llvm::all_of(I.operands().drop_front(),
                     [](Value V) { return V->isFloating(); });
    if (Use.StoresOnlyConstants)
      Use.Stores.push_back(&I);
  }

  void decide(VariableUse &Use) {
    const Type &Ty = *Use.Var->Ty;
    if (!fitsInSlots(Ty))
      return;
    if (Use.Var->VarMode == Mode::Constant)
      Use.Table = Use.Var;
    else if (Use.Escapes)
      return;
    else if (Use.IsLoaded && Use.NumSelects && Use.StoresOnlyConstants)
      Use.Table = makeTable(Use);

    if (Use.Table) {
      Use.Outcome = Fate::Table;
    } else if (!Use.IsLoaded) {
      Use.Outcome = Fate::Dropped;
    } else if (isWorthPromoting(Use)) {
      Use.Outcome = Fate::Promoted;
      Use.FirstSlot = SSA.numSlots();
      addSlotsFor(Ty, SSA);
    }
  }

  bool isWorthPromoting(const VariableUse &Use) const {
    const Type &Ty = *Use.Var->Ty;
    // The slots of a huge array that is hardly used would cost more than all
    // the rest of the shader.
    if (Use.NumSelects == 0)
      return Ty.NumScalars <= 1024 + uint64_t(16) * Use.NumAccesses;
    return Ty.isScalarOrVector() ||
           (AllowSelects && Ty.NumScalars <= MaxSelectedScalars &&
            Use.NumSelects <= SelectsPerAccess * Use.NumAccesses);
  }

  /// Null if some element is given two different constants.
  const Variable *makeTable(const VariableUse &Use) {
    const Type &Ty = *Use.Var->Ty;
    SmallVector<uint64_t, 64> Contents(Ty.NumScalars);
    SmallVector<bool, 64> IsSet(Ty.NumScalars);
    for (const Inst *Store : Use.Stores) {
      uint32_t Offset = placeOf(Store->operand(0)).Offset;
      for (Value V : Store->operands().drop_front()) {
        if (V.isConstant()) {
          if (IsSet[Offset] && Contents[Offset] != V.asUInt())
            return nullptr;
          IsSet[Offset] = true;
          Contents[Offset] = V.asUInt();
        }
        ++Offset;
      }
    }
    if (const Variable *Equal = Tables.lookup({&Ty, Contents}))
      return Equal;
    const Variable &Table =
        Owner.addVariable({Use.Var->Name, &Ty, Mode::Constant, {}, Contents});
    return Tables[{&Ty, Table.Initializer}] = &Table;
  }

  void findWritesOfLoops() {
    SmallVector<const Construct *, 8> Open;
    for (const Inst *I : StoresAndLoops) {
      if (I->is(Op::Loop)) {
        Open.push_back(&I->construct());
      } else if (I->isTerminator()) {
        SmallVector<Slot, 0> Slots = std::move(WrittenBy[*Open.back()]);
        llvm::sort(Slots);
        Slots.erase(std::unique(Slots.begin(), Slots.end()), Slots.end());
        const Construct &Loop = *Open.pop_back_val();
        if (!Open.empty())
          llvm::append_range(WrittenBy[*Open.back()], Slots);
        WrittenBy[Loop] = std::move(Slots);
      } else if (!Open.empty()) {
        appendSlotsWritten(*I, WrittenBy[*Open.back()]);
      }
    }
  }

  void appendSlotsWritten(const Inst &Store, SmallVectorImpl<Slot> &Slots) {
    const ScalarPlace &Place = placeOf(Store.operand(0));
    if (Place.Use->Outcome != Fate::Promoted || Place.NumChoices == 0)
      return;
    uint32_t End = Place.NumChoices == 1
                       ? Place.Offset + Store.numOperands() - 1
                       : Place.Use->Var->Ty->NumScalars;
    for (uint32_t Offset = Place.Offset; Offset != End; ++Offset)
      Slots.push_back(Place.Use->FirstSlot + Offset);
  }

  //===-- The second sweep
  //--------------------------------------------------===//

  void rewrite(const Block &Block) {
    const Construct *Parent = Block.parent();
    if (Block.isLoopHeader())
      SSA.enterLoop(*Parent, WrittenBy.lookup(*Parent));
    else
      SSA.enter(Block);
    for (const Inst &I : Block.body())
      if (I.is(Op::LoadDeref) || I.is(Op::StoreDeref))
        rewriteAccess(I);
    SSA.leave(Block);
    if (Parent && Parent->isLoop() && &Parent->last() == &Block)
      SSA.closeLoop(*Parent);
  }

  void rewriteAccess(const Inst &I) {
    const ScalarPlace &Place = placeOf(I.operand(0));
    if (!Place.Use || Place.Use->Outcome == Fate::Stays)
      return;
    B.standIn(I);
    if (I.is(Op::StoreDeref)) {
      if (Place.Use->Outcome == Fate::Promoted && Place.NumChoices != 0)
        store(Place.Use->FirstSlot + Place.Offset, I.operands().drop_front(),
              indicesOf(I.operand(0)), B.boolean(true));
      Editor.erase(I);
    } else if (Place.NumChoices == 0) {
      Editor.replace(I, ValueVector(I.numComponents(), B.undef(I.bitSize())));
    } else if (!Place.Use->Table ||
               selectsFor(I, Place) <= (AllowSelects ? SelectsPerAccess : 0)) {
      Editor.replace(
          I, load(I, *Place.Use, Place.Offset, indicesOf(I.operand(0))));
    }
  }

  /// The indices that were dynamic in the first sweep. Replacing loads may have
  /// made some of them constants since.
  SmallVector<DynamicIndex, 2> indicesOf(Value Deref) const {
    SmallVector<DynamicIndex, 2> Indices;
    for (; placeOf(Deref).NumChoices != 1; Deref = Deref->operand(0))
      if (placeOf(Deref).NumChoices != placeOf(Deref->operand(0)).NumChoices)
        Indices.push_back({Deref->operand(1),
                           Deref->operand(0)->type().numChildren(),
                           Deref->type().NumScalars});
    return Indices;
  }

  ValueVector load(const Inst &Load, const VariableUse &Use, uint32_t Offset,
                   ArrayRef<DynamicIndex> Indices) {
    if (Indices.empty()) {
      ValueVector Result;
      for (uint32_t At = Offset; At != Offset + Load.numComponents(); ++At)
        Result.push_back(
            Use.Table ? B.constant(Load.bitSize(), Use.Table->Initializer[At])
                      : SSA.read(Use.FirstSlot + At));
      return Result;
    }
    const DynamicIndex &Outer = Indices.back();
    ValueVector Result = load(Load, Use, Offset, Indices.drop_back());
    for (uint32_t Index = 1; Index != Outer.Length; ++Index) {
      ValueVector Element =
          load(Load, Use, Offset + Index * Outer.Stride, Indices.drop_back());
      Value IsChosen = B.alu(Op::IEq, Outer.Index, B.int32(Index));
      for (unsigned Part = 0; Part != Result.size(); ++Part)
        Result[Part] = B.alu(Op::BCSel, IsChosen, Element[Part], Result[Part]);
    }
    return Result;
  }

  void store(Slot First, ArrayRef<Value> Data, ArrayRef<DynamicIndex> Indices,
             Value Condition) {
    if (Indices.empty()) {
      bool Always = Condition == B.boolean(true);
      for (Value V : Data) {
        if (!V.isUndef())
          SSA.write(First,
                    Always ? V
                           : B.alu(Op::BCSel, Condition, V, SSA.read(First)));
        ++First;
      }
      return;
    }
    const DynamicIndex &Outer = Indices.back();
    for (uint32_t Index = 0; Index != Outer.Length; ++Index) {
      Value IsChosen = B.alu(Op::IEq, Outer.Index, B.int32(Index));
      store(First + Index * Outer.Stride, Data, Indices.drop_back(),
            B.alu(Op::IAnd, Condition, IsChosen));
    }
  }

  /// Erases those that are now unused, and points the rest at their table.
  void rewriteDerefs() {
    for (const Inst *Deref : llvm::reverse(Derefs)) {
      const VariableUse &Use = *placeOf(*Deref).Use;
      if (Use.Outcome == Fate::Stays)
        continue;
      if (!Deref->hasUses()) {
        Editor.erase(*Deref);
        continue;
      }
      InstDesc Desc = Deref->desc();
      if (Deref->is(Op::DerefVar))
        Desc.referTo(*Use.Table);
      Editor.setDesc(*Deref, Desc.set(attr::DerefMode, Mode::Constant));
    }
  }

  ShaderEditor &Owner;
  FunctionEditor Editor;
  const Function &F;
  Builder B;
  SSABuilder SSA;
  MutableArrayRef<VariableUse> Uses;
  bool AllowSelects;

  SmallVector<VariableUse *, 16> Seen;
  /// Index 0 stands for every value that is not a deref of interest.
  IdMap<uint32_t> PlaceIndices{F.numIds()};
  SmallVector<ScalarPlace, 32> Places{ScalarPlace()};
  SmallVector<const Inst *, 32> Derefs;
  /// Stores, and the terminators that open and end loops, in order.
  SmallVector<const Inst *, 32> StoresAndLoops;
  IdMap<SmallVector<Slot, 0>> WrittenBy;
  llvm::DenseMap<std::pair<const Type *, ArrayRef<uint64_t>>, const Variable *>
      Tables;
};

void promoteVariables(ShaderEditor &Editor, PassContext &Context) {
  const Shader &S = Editor.shader();
  if (llvm::none_of(
          S.variables(),
          [](const Variable *Var) { return Var->VarMode <= Mode::Constant; }) &&
      llvm::all_of(S.functions(),
                   [](const Function *F) { return F->locals().empty(); }))
    return;

  SmallVector<VariableUse, 0> Uses(S.numVariableIds());
  auto IsGone = [&](const Variable &Var) {
    if (Var.VarMode > Mode::Private)
      return false;
    const VariableUse &Use = Uses[Var.Id];
    return Use.Var ? Use.Outcome != Fate::Stays : !Use.Escapes;
  };
  // The entry point comes last, once it is known which privates others use.
  for (const Function *F : llvm::reverse(S.functions())) {
    VariablePromoter(Editor, *F, Uses, Context.parameter("selects", 1)).run();
    Editor.edit(*F).eraseLocalsIf(IsGone);
  }
  Editor.eraseVariablesIf(IsGone);
}

} // namespace

constinit const ShaderPass nir::VariablePromotion{
    {"vars-to-ssa", "Turn variables into SSA values and constant tables",
     "selects"},
    promoteVariables};
