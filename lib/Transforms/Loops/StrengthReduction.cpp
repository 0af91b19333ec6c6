// Gives a linear function of a loop's counter, such as (i * stride + base) <<
// 2, a counter of its own, so that each trip computes it with one addition.
// Integers wrap, so this is exact.

#include "nir/Analysis/Loops.h"
#include "nir/Analysis/Numbering.h"
#include "nir/IR/Builder.h"
#include "nir/Transforms/Loops.h"

using namespace nir;

namespace {

class StrengthReducer {
public:
  explicit StrengthReducer(FunctionEditor Editor)
      : Editor(Editor), B(Editor),
        Numbers(Editor.function().get<BlockNumbering>()) {}

  void reduce(const LoopFacts &Facts) {
    // Each new counter holds a register.
    constexpr unsigned MaxCounters = 6;
    Current = &Facts;
    for (const InductionVariable &Counter : Facts.Inductions)
      Chains[*Counter.Phi] = {&Facts, &Counter};

    SmallVector<const Inst *, 16> Candidates;
    for (const Block *At = &Facts.Loop->first();; At = &At->opens()->after()) {
      for (const Inst &I : At->body())
        if (extendsChain(I) && Chains[I].Saving > 1)
          Candidates.push_back(&I);
      if (!At->opens())
        break;
    }

    // The end of a chain goes first, and takes the rest with it.
    unsigned Added = 0;
    for (const Inst *I : llvm::reverse(Candidates))
      if (!I->isErased() && I->hasUses() && Added++ < MaxCounters)
        giveCounter(*I);
  }

private:
  /// How a value comes from a counter, one invariant operand at a time.
  struct Chain {
    const LoopFacts *In = nullptr;
    const InductionVariable *Counter = nullptr;
    /// The operand that leads to the counter.
    uint8_t Link = 0;
    uint8_t Length = 0;
    /// The cost of the part that nothing else uses.
    uint8_t Saving = 0;
  };
  struct Progression {
    Value Start;
    Value Step;
  };

  bool extendsChain(const Inst &I) {
    // Longer than the address of an element of a nested array.
    constexpr unsigned MaxLength = 8;
    // A memory access adds a constant for free.
    bool IsSum = I.is(Op::IAdd) && !I.operand(1).isConstant();
    if (!(IsSum || I.is(Op::IMul) || I.is(Op::IShl)) || I.bitSize() != 32)
      return false;
    for (uint8_t Link = 0; Link != (I.is(Op::IShl) ? 1 : 2); ++Link) {
      Value Inner = I.operand(Link);
      Chain Shorter = Chains.lookup(Inner);
      if (Shorter.In != Current || Shorter.Length == MaxLength ||
          Numbers->contains(*Current->Loop, I.operand(1 - Link)))
        continue;
      unsigned Saving = (I.is(Op::IMul) ? 2 : 1) +
                        (Inner.numUses() == 1 ? Shorter.Saving : 0);
      Chains[I] = {Current, Shorter.Counter, Link, uint8_t(Shorter.Length + 1),
                   uint8_t(Saving)};
      return true;
    }
    return false;
  }

  Progression buildProgression(const Inst &I) {
    Chain Own = Chains[I];
    if (I.isPhi())
      return {I.operand(0), Own.Counter->Step.current()};
    Progression Inner = buildProgression(I.operand(Own.Link).def());
    Value Invariant = I.operand(1 - Own.Link);
    return {B.alu(I.op(), Inner.Start, Invariant),
            I.is(Op::IAdd) ? Inner.Step : B.alu(I.op(), Inner.Step, Invariant)};
  }

  void giveCounter(const Inst &I) {
    const Construct &Loop = *Current->Loop;
    B.standIn(Loop.opener());
    Progression Values = buildProgression(I);
    const Inst &Phi =
        Editor.insertPhi(Loop.first(), 32, {Values.Start, Values.Start});

    // The latch of a rotated loop stays empty, so that its test is the back
    // edge.
    const Block &Latch = Loop.last();
    bool IsRotated = Latch.empty() && &Latch != &Loop.first();
    B.moveToEnd(IsRotated ? Latch.previous()->parent()->before() : Latch);
    Editor.setOperand(Phi, 1, B.alu(Op::IAdd, Phi.result(), Values.Step));

    Value Inner = I.operand(Chains[I].Link);
    Editor.replace(I, Phi.result());
    Editor.eraseIfDead(Inner.def());
  }

  FunctionEditor Editor;
  Builder B;
  AnalysisHandle<BlockNumbering> Numbers;
  const LoopFacts *Current = nullptr;
  IdMap<Chain> Chains;
};

} // namespace

static void reduceStrength(FunctionEditor &Editor) {
  const Function &F = Editor.function();
  if (!F.count(Op::Loop))
    return;
  auto All = F.snapshot<Loops>();
  StrengthReducer Reducer(Editor);
  for (const LoopFacts &Facts : All->all())
    if (Facts.IsInnermost && !Facts.Inductions.empty())
      Reducer.reduce(Facts);
}

constinit const FunctionPass nir::StrengthReduction{
    {"reduce-strength", "Turn products of loop counters into counters"},
    reduceStrength};
