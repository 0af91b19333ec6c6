// Moves uniform work into a pilot.
//
// All of it is first copied there as straight-line code, which also merges
// equal values from different branches. Then the results to pass on are chosen,
// and each side drops what it no longer needs.

#include "PilotSelection.h"

#include "nir/Analysis/Numbering.h"
#include "nir/Analysis/Uniformity.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/Fold/ValueTable.h"
#include "nir/IR/Walk.h"
#include "nir/Transforms/Pilot.h"

#include "llvm/Support/MathExtras.h"

using namespace nir;

namespace {

/// A pilot is a job of its own, so it must save at least this much.
constexpr unsigned MinPilotSaving = 2;

class PilotBuilder {
public:
  PilotBuilder(FunctionEditor Main, FunctionEditor Pilot,
               const Uniformity &Uniforms)
      : Main(Main), Pilot(Pilot), Uniforms(Uniforms), B(Pilot),
        Numbering(Pilot.function(), Uniforms.instructions().size()),
        Copies(Main.function().numIds()) {
    B.Folds = Folding::None;
    B.Numbering = &Numbering;
  }

  /// Returns false, with the main program unchanged, if nothing fits.
  bool run(unsigned MaxWords, const TargetInfo &Target) {
    for (const Inst *I : Uniforms.instructions())
      copy(*I);
    PilotSelection Selection(Pilot.function(), Target);
    noteNeedsOfMain(Selection);
    if (!Selection.choose(MaxWords))
      return false;
    passResults(Selection);
    layOutResults();
    trimPilot();
    return true;
  }

private:
  Value copyOf(Value V) {
    if (V.isConstant())
      return B.constant(V.bitSize(), V.asUInt());
    return V.isUndef() ? B.undef(V.bitSize()) : Copies.lookup(V);
  }

  void copy(const Inst &I) {
    B.Loc = I.loc();
    if (I.isPhi()) {
      const Construct &If = *ifJoinedBy(I.block());
      Value Operands[] = {copyOf(If.condition()),
                          copyOf(I.incoming(If.lastOfThen())),
                          copyOf(I.incoming(If.last()))};
      Copies[I] = B.create({Op::BCSel, I.bitSize()}, Operands);
      return;
    }
    SmallVector<Value, 4> Operands;
    for (Value Operand : I.operands())
      Operands.push_back(copyOf(Operand));
    if (Uniforms.needsGuard(I))
      return copyGuarded(I, Operands);
    if (I.is(Op::LoadUbo) && I.bitSize() == 32 && Operands[1].isConstant() &&
        (Operands[1].asUInt() + I.get(attr::Base)) % 4 == 0)
      return copyByRows(I, Operands[0]);
    const Inst &Copy = B.create(I.desc(), Operands);
    for (unsigned Index = 0; Index != I.numComponents(); ++Index)
      Copies[I.result(Index)] = Copy.result(Index);
  }

  /// Reads whole rows of 16 bytes, so that neighbours count as the one load
  /// that they would be.
  void copyByRows(const Inst &Load, Value Descriptor) {
    uint32_t Offset = Load.operand(1).asUInt() + Load.get(attr::Base);
    InstDesc Desc(Op::LoadUbo, 32, 4);
    Desc.referTo(Load.variable()).set(attr::AlignLog2, 4);
    const Inst *Row = nullptr;
    for (unsigned Index = 0; Index != Load.numComponents(); ++Index) {
      if (!Row || Offset % 16 == 0)
        Row = &B.create(Desc.set(attr::Base, int32_t(Offset & ~15U)),
                        {Descriptor, B.int32(0)});
      Copies[Load.result(Index)] = Row->result(Offset % 16 / 4);
      Offset += 4;
    }
  }

  /// Whether a block runs, given that uniform conditions alone decide it.
  Value guardOf(const Block &Place) {
    if (!LastGuarded) {
      LastGuarded = &Main.function().entry();
      Guards[*LastGuarded] = B.boolean(true);
    }
    for (; LastGuarded != &Place; LastGuarded = LastGuarded->next())
      if (const Construct *C = LastGuarded->opens())
        passGuardInto(*C, Guards.lookup(*LastGuarded));
    return Guards[Place];
  }

  void passGuardInto(const Construct &C, Value Guard) {
    Guards[C.after()] = Guard;
    Guards[C.first()] = Guard;
    if (!Guard || !C.isIf() || !Uniforms.isUniform(C.condition()))
      return;
    Value Condition = copyOf(C.condition());
    auto Within = [&](Value Inner) {
      return Guard == B.boolean(true) ? Inner : B.alu(Op::IAnd, Guard, Inner);
    };
    Guards[C.first()] = Within(Condition);
    Guards[C.firstOfElse()] = Within(B.alu(Op::INot, Condition));
  }

  void copyGuarded(const Inst &Load, ArrayRef<Value> Operands) {
    const Construct &If = B.beginIf(guardOf(Load.block()));
    const Inst &Copy = B.create(Load.desc(), Operands);
    B.beginElse(If);
    B.end(If);
    for (unsigned Index = 0; Index != Load.numComponents(); ++Index)
      if (Load.numUses(Index))
        Copies[Load.result(Index)] =
            B.merge(If, Copy.result(Index), B.constant(Load.bitSize(), 0));
  }

  /// A value is read by other work if it has more uses than the uniform ones.
  void noteNeedsOfMain(PilotSelection &Selection) {
    const Function &F = Main.function();
    IdMap<uint32_t> UniformUses(F.numIds());
    for (const Inst *I : Uniforms.instructions())
      for (Value Operand : I->operands())
        ++UniformUses[Operand];
    AnalysisHandle<BlockNumbering> Order;
    if (F.count(Op::Loop))
      Order = F.get<BlockNumbering>();
    for (const Inst *I : Uniforms.instructions())
      for (unsigned Index = 0; Index != I->numComponents(); ++Index) {
        Value V = I->result(Index);
        if (!V.numUses())
          continue;
        Selection.noteOriginal(Copies[V],
                               Order ? Order->loopDepth(I->block()) : 0);
        if (V.numUses() > UniformUses[V])
          Selection.noteUse(Copies[V]);
      }
  }

  /// The main program's view of a value of the pilot. Its position comes later.
  Value wordFor(Value V) {
    Value &Word = Words[V];
    if (!Word)
      Word = Main.insert(Main.function().entry().front(),
                         {Op::LoadPreamble, V.bitSize()}, {});
    return Word;
  }

  void storeResults(const Inst &I) {
    for (Value V : I.results())
      if (Value Word = Words.lookup(V)) {
        unsigned Size = V.bitSize() == 64 ? 4 : 2;
        uint32_t Position = llvm::alignTo(NumPositions, Size);
        NumPositions = Position + Size;
        B.create(InstDesc(Op::StorePreamble).set(attr::Index, Position), V);
        Main.set(Word.def(), attr::Index, Position);
      }
  }

  void layOutResults() {
    B.Loc = {};
    forEachInst(Pilot.function(), [&](const Inst &I) { storeResults(I); });
  }

  /// Goes backwards, so that what only replaced values used is seen to be dead.
  void passResults(const PilotSelection &Selection) {
    for (const Inst *I : llvm::reverse(Uniforms.instructions())) {
      if (!I->hasUses()) {
        Main.erase(*I);
        continue;
      }
      ValueVector Results(I->numComponents());
      bool AllChosen = true;
      for (unsigned Index = 0; Index != Results.size(); ++Index)
        AllChosen &=
            !I->numUses(Index) || Selection.isChosen(Copies[I->result(Index)]);
      if (!AllChosen)
        continue;
      for (unsigned Index = 0; Index != Results.size(); ++Index)
        if (I->numUses(Index))
          Results[Index] = wordFor(Copies[I->result(Index)]);
      Main.replace(*I, Results);
    }
  }

  void trimPilot() {
    SmallVector<const Construct *, 4> EmptyIfs;
    forEachInstReverse(Pilot.function(), [&](const Inst &I) {
      if (I.is(Op::If) && I.construct().first().empty()) {
        Pilot.setOperand(I, 0, B.boolean(false));
        EmptyIfs.push_back(&I.construct());
      } else if (!I.hasUses() && !I.hasSideEffects()) {
        Pilot.erase(I);
      }
    });
    // In program order, each instruction changes its block only once.
    for (const Construct *If : llvm::reverse(EmptyIfs))
      ControlFlowEditor(Pilot).foldIf(*If, false);
  }

  FunctionEditor Main;
  FunctionEditor Pilot;
  const Uniformity &Uniforms;
  Builder B;
  ValueTable Numbering;
  /// From values of the main program to those of the pilot, and back.
  IdMap<Value> Copies;
  IdMap<Value> Words;
  /// Filled in for the blocks up to `LastGuarded`.
  IdMap<Value> Guards;
  const Block *LastGuarded = nullptr;
  uint32_t NumPositions = 0;
};

void extractPilot(ShaderEditor &Editor, PassContext &Context) {
  const TargetInfo &Target = targetOf(Context);
  const int64_t AllWords = Target.UniformWords;
  const Shader &S = Editor.shader();
  int64_t MaxWords = std::min(Context.parameter("words", AllWords), AllWords);
  if (S.pilot() || MaxWords <= 0)
    return;
  auto Uniforms = S.entryPoint().snapshot<Uniformity>();
  unsigned Cost = 0;
  if (llvm::none_of(Uniforms->instructions(), [&](const Inst *I) {
        return (Cost += costOf(*I, Target)) >= MinPilotSaving;
      }))
    return;

  std::string Name = "pilot";
  while (llvm::any_of(S.functions(),
                      [&](const Function *F) { return F->name() == Name; }))
    Name += '_';
  FunctionEditor Pilot = Editor.addFunction(Name);
  if (PilotBuilder(Editor.entryPoint(), Pilot, *Uniforms).run(MaxWords, Target))
    Editor.setPilot(&Pilot.function());
  else
    Editor.eraseFunctionsIf(
        [&](const Function &F) { return &F == &Pilot.function(); });
}

} // namespace

constinit const ShaderPass nir::PilotExtraction{
    {"pilot", "Move uniform work into a program that runs once per draw",
     "words"},
    extractPilot};
