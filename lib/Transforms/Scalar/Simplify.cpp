// Folding, copy propagation, value numbering and branch folding feed one
// another, so they are one sweep in program order: each operand is final, loop
// phis apart, by the time that its user is seen.

#include "../ControlFlow/Branch.h"

#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Fold/Folder.h"
#include "nir/IR/Fold/ValueTable.h"
#include "nir/Transforms/Scalar.h"

#include "llvm/ADT/PointerIntPair.h"

using namespace nir;

/// The first of the scalars that a deref of a constant table points to, or null
/// if an index is unknown or out of bounds.
static const uint64_t *placeInTable(Value Deref) {
  uint64_t Offset = 0;
  for (; Deref.op() != Op::DerefVar; Deref = Deref->operand(0)) {
    if (Deref.op() == Op::DerefParam)
      return nullptr;
    const Type &Outer = Deref->operand(0)->type();
    if (Deref.op() == Op::DerefStruct) {
      Offset += Outer.scalarsBefore(Deref->get(attr::Index));
      continue;
    }
    Value Index = Deref->operand(1);
    if (!Index.isConstant() || Index.asUInt() >= Outer.numChildren())
      return nullptr;
    Offset += Outer.scalarsBefore(Index.asUInt());
  }
  return &Deref->variable().Initializer[Offset];
}

namespace {

/// The parts of the sweep.
enum SimplifyStep : unsigned {
  FoldConstants = 1 << 0,
  ApplyRules = 1 << 1,
  PropagateCopies = 1 << 2,
  NumberValues = 1 << 3,
  FoldBranches = 1 << 4,
  EraseUnused = 1 << 5,
  AllSteps = (1 << 6) - 1,
};

class Simplifier {
public:
  Simplifier(FunctionEditor Editor, unsigned Steps)
      : Editor(Editor), B(Editor), Steps(Steps),
        Table(Editor.function(), /*Expected=*/16),
        Facts(Editor.function().count(Op::If) ? Editor.function().numIds()
                                              : 0) {
    if (Steps & NumberValues)
      B.Numbering = &Table;
  }

  void run() {
    const Function &F = Editor.function();
    const Block *Current = &F.entry();
    for (const Inst &I : F.instructions()) {
      if (&I.block() != Current)
        enter(*(Current = &I.block()));
      if (I.isErased())
        continue;
      if (I.isALU())
        visitALU(I);
      else
        visitOther(I);
    }
  }

private:
  /// A condition has that value in all that the block dominates.
  using Fact = llvm::PointerIntPair<const Block *, 1, bool>;

  void enter(const Block &Next) {
    Table.enter(Next);
    const Construct *Left = constructBefore(Next);
    if (Left && Left->isLoop())
      revisitHeader(*Left);

    const Construct *If = Next.parent();
    if (!(Steps & FoldBranches) || !If || !If->isIf())
      return;
    if (&Next == &If->first() || &Next == &If->firstOfElse())
      assume(If->condition(), {&Next, &Next == &If->first()});
  }

  void assume(Value Condition, Fact Known, unsigned Depth = 0) {
    // Bounds the recursion; conditions in the source seldom nest deeper.
    constexpr unsigned MaxDepth = 3;
    HasFacts = true;
    Facts[Condition] = Known;
    if (Depth == MaxDepth)
      return;
    const bool Truth = Known.getInt();
    if (Condition.op() == Op::INot)
      assume(Condition->operand(0), {Known.getPointer(), !Truth}, Depth + 1);
    else if (Condition.op() == (Truth ? Op::IAnd : Op::IOr))
      for (Value Part : Condition->operands())
        assume(Part, Known, Depth + 1);
  }

  void substituteKnownConditions(const Inst &I) {
    for (unsigned Index = 0; Index != I.numOperands(); ++Index) {
      Value Operand = I.operand(Index);
      if (Operand.bitSize() != 1 || Operand->isFloating())
        continue;
      Fact Known = Facts.lookup(Operand);
      if (const Block *Where = Known.getPointer();
          Where && Table.isOpen(*Where))
        Editor.setOperand(I, Index, B.boolean(Known.getInt()));
    }
  }

  void visitALU(const Inst &I) {
    if ((Steps & EraseUnused) && !I.numUses(0))
      return Editor.eraseIfDead(I);
    // If any operand is a boolean, the first one is.
    if (HasFacts && I.operand(0).bitSize() == 1)
      substituteKnownConditions(I);
    if (Value Simpler = simplifyALU(I))
      replace(I, Simpler);
    else
      number(I);
  }

  void visitOther(const Inst &I) {
    if ((Steps & EraseUnused) && !I.hasUses() && !I.hasSideEffects())
      return Editor.eraseIfDead(I);
    if (I.isPhi())
      return visitPhi(I);
    if (HasFacts)
      substituteKnownConditions(I);
    if (I.is(Op::If))
      return visitIf(I.construct());
    if ((Steps & FoldConstants) && I.numOperands())
      foldIntrinsic(I);
    if (!I.isErased() && I.isPure())
      number(I);
  }

  void number(const Inst &I) {
    if (Steps & NumberValues)
      if (const Inst &Equal = Table.findOrAdd(I); &Equal != &I)
        Editor.replace(I, Equal.results());
  }

  void replace(const Inst &I, ArrayRef<Value> With) {
    SmallVector<Value, 4> Operands(I.operands().begin(), I.operands().end());
    Editor.replace(I, With);
    if (Steps & EraseUnused)
      for (Value Operand : Operands)
        Editor.eraseIfDead(Operand.def());
  }

  Value simplifyALU(const Inst &I) {
    if (Steps & ApplyRules)
      return fold(B, I);
    if ((Steps & PropagateCopies) && I.is(Op::Mov))
      return I.operand(0);
    if (Steps & FoldConstants)
      return foldConstants(Editor, I.desc(), I.operands());
    return {};
  }

  void foldIntrinsic(const Inst &I) {
    Value First = I.operand(0);
    if (I.is(Op::LoadDeref) && First->mode() == Mode::Constant)
      return foldTableLoad(I);
    if (I.is(Op::LoadDeref)) {
      B.standIn(I);
      if (Value Component = loadThroughVector(B, I.desc(), First))
        replace(I, Component);
      return;
    }
    if (!First.isConstant())
      return;
    switch (I.op()) {
    case Op::DemoteIf:
    case Op::TerminateIf:
      if (!First.asUInt())
        Editor.erase(I);
      return;
    case Op::ReadInvocation:
    case Op::ShuffleXor:
      // A target's reductions may count on reading an inactive lane as zero.
      if (!First.asUInt())
        replace(I, First);
      return;
    case Op::VoteAll:
    case Op::VoteAny:
    case Op::ReadFirstInvocation:
    case Op::Shuffle:
    case Op::ShuffleUp:
    case Op::ShuffleDown:
    case Op::Rotate:
    case Op::QuadBroadcast:
    case Op::QuadSwap:
      return replace(I, First);
    default:
      // Any derivative of a constant is the constant minus itself.
      if (I.has(op::Derivative))
        replace(I, foldConstants(Editor, InstDesc(Op::FSub, I.bitSize()),
                                 {First, First}));
    }
  }

  void foldTableLoad(const Inst &Load) {
    const uint64_t *Scalars = placeInTable(Load.operand(0));
    if (!Scalars)
      return;
    ValueVector Components;
    for (unsigned Index = 0; Index != Load.numComponents(); ++Index)
      Components.push_back(B.constant(Load.bitSize(), Scalars[Index]));
    replace(Load, Components);
  }

  void visitIf(const Construct &If) {
    Value Condition = If.condition();
    if ((Steps & FoldBranches) && Condition->isFloating())
      ControlFlowEditor(Editor).foldIf(If, Condition.isConstant() &&
                                               Condition.asUInt());
  }

  void visitPhi(const Inst &Phi) {
    if (Steps & PropagateCopies)
      if (Value Only = onlyValueOf(Phi))
        return replace(Phi, Only);
    if (Steps & FoldBranches)
      if (Value Condition = conditionRepeatedBy(Phi))
        return replace(Phi, Condition);
    if (Steps & NumberValues) {
      const Inst &Equal = Table.findOrAdd(Phi);
      if (&Equal != &Phi && &Equal.block() == &Phi.block())
        Editor.replace(Phi, Equal.result());
    }
  }

  /// The value that a phi always has, given a free choice of undefined ones.
  Value onlyValueOf(const Inst &Phi) {
    Value Only;
    bool SkippedUndef = false;
    for (Value Operand : Phi.operands()) {
      if (Operand.isUndef())
        SkippedUndef = true;
      else if (Operand != Phi.result() && Operand != Only &&
               std::exchange(Only, Operand))
        return {};
    }
    if (!Only)
      return B.undef(Phi.bitSize());
    bool IsAvailable =
        !SkippedUndef || Only->isFloating() ||
        (&Only->block() != &Phi.block() && Table.isOpen(Only->block()));
    return IsAvailable ? Only : Value();
  }

  /// For a phi that is true after one branch of an if and false after the
  /// other.
  Value conditionRepeatedBy(const Inst &Phi) {
    if (Phi.bitSize() != 1 || Phi.numOperands() != 2 ||
        !Phi.operand(0).isConstant() || !Phi.operand(1).isConstant() ||
        Phi.block().isLoopHeader())
      return {};
    const Construct &If = *constructBefore(Phi.block());
    if (!If.isIf())
      return {};
    B.standIn(Phi.block().firstNonPhi());
    return B.alu(Op::BCSel, If.condition(), Phi.incoming(If.lastOfThen()),
                 Phi.incoming(If.last()));
  }

  /// What the back edges carry is known only now.
  void revisitHeader(const Construct &Loop) {
    if (!(Steps & PropagateCopies))
      return;
    for (const Inst &Phi : Loop.first().phis()) {
      Value Start = Phi.operand(0);
      if (llvm::all_of(Phi.operands(), [&](Value Operand) {
            return Operand == Start || Operand == Phi.result();
          }))
        Editor.replace(Phi, Start);
    }
  }

  FunctionEditor Editor;
  Builder B;
  unsigned Steps;
  ValueTable Table;
  IdMap<Fact> Facts;
  bool HasFacts = false;
};

} // namespace

template <unsigned Steps> static void simplifyWith(FunctionEditor &Editor) {
  Simplifier(Editor, Steps).run();
}

void nir::numberValues(FunctionEditor &Editor) {
  simplifyWith<FoldConstants | PropagateCopies | NumberValues>(Editor);
}

constinit const FunctionPass nir::Simplification{
    {"simplify", "Fold, rewrite and number values, and fold branches"},
    simplifyWith<AllSteps>};

constinit const FunctionPass nir::ConstantFolding{
    {"constant-fold", "Evaluate instructions whose operands are constants"},
    simplifyWith<FoldConstants>};

constinit const FunctionPass nir::AlgebraicSimplification{
    {"algebraic", "Apply the rewrite rules"},
    simplifyWith<ApplyRules | EraseUnused>};

constinit const FunctionPass nir::CopyPropagation{
    {"copy-prop", "Remove moves, and phis that have only one value"},
    simplifyWith<PropagateCopies>};

constinit const FunctionPass nir::ValueNumbering{
    {"gvn", "Reuse equal instructions that dominate"},
    simplifyWith<NumberValues>};
