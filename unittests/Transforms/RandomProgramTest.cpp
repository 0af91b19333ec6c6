// Seeded properties of passes and analyses, on random structured programs.

#include "RandomProgram.h"

#include "nir/Analysis/Analyses.h"
#include "nir/Analysis/Dominance.h"
#include "nir/IR/Builder.h"
#include "nir/IR/ControlFlowEditor.h"
#include "nir/IR/PassInstruments.h"
#include "nir/Transforms/ControlFlow.h"
#include "nir/Transforms/Loops.h"
#include "nir/Transforms/Pipelines.h"
#include "nir/Transforms/Scalar.h"

#include "gtest/gtest.h"

#include <random>

using namespace nir;

namespace {

/// `--gtest_repeat=N --gtest_shuffle` tries other programs.
unsigned firstSeed() {
  return testing::GTEST_FLAG(shuffle)
             ? testing::UnitTest::GetInstance()->random_seed() * 1000
             : 0;
}

/// A random shader, and a runner that checks everything after each pass.
struct Subject {
  explicit Subject(unsigned Seed)
      : Editor(addRandomShader(P, Seed)), Traces(traces()), Random(Seed) {}

  std::vector<std::vector<uint64_t>> traces() const {
    std::vector<std::vector<uint64_t>> All;
    for (unsigned Input = 0; Input != 12; ++Input)
      All.push_back(traceOf(Editor.shader(), Input));
    return All;
  }

  static InstrumentOptions checking() {
    InstrumentOptions Options;
    Options.Verify = true;
    return Options;
  }
  std::string failure() { return llvm::toString(Runner.takeError()); }

  Pipeline P;
  ShaderEditor Editor;
  std::vector<std::vector<uint64_t>> Traces;
  std::mt19937 Random;
  PassInstruments Instruments{checking(), llvm::errs()};
  PassRunner Runner{&Instruments};
};

TEST(RandomPrograms, PassesInAnyOrderKeepBehaviour) {
  const FunctionPass *Passes[] = {
      &Simplification,      &ConstantFolding, &AlgebraicSimplification,
      &CopyPropagation,     &ValueNumbering,  &ControlFlowSimplification,
      &DeadCodeElimination, &IfConversion,    &LoopUnrolling,
      &InvariantHoisting,   &LoopRotation,    &Sinking,
      &StrengthReduction};
  for (unsigned Seed = firstSeed(); Seed != firstSeed() + 100; ++Seed) {
    Subject S(Seed);
    for (unsigned Step = 0; Step != 10; ++Step) {
      std::string Before = S.P.text();
      unsigned Choice = S.Random() % (std::size(Passes) + 1);
      if (Choice == std::size(Passes))
        S.Runner.run(Inlining, S.Editor);
      else
        S.Runner.run(*Passes[Choice], S.Editor);
      ASSERT_EQ(S.failure(), "") << "seed " << Seed << '\n' << Before;
      ASSERT_TRUE(S.traces() == S.Traces)
          << "seed " << Seed << ", pass " << Choice << '\n'
          << Before << "became\n"
          << S.P.text();
    }
  }
}

TEST(RandomPrograms, PipelineKeepsBehaviour) {
  for (unsigned Seed = firstSeed(); Seed != firstSeed() + 100; ++Seed) {
    Subject S(Seed);
    optimizeBeforeLinking(S.Editor, S.Runner);
    placeCode(S.Editor, S.Runner);
    ASSERT_EQ(S.failure(), "") << "seed " << Seed;
    ASSERT_TRUE(S.traces() == S.Traces) << "seed " << Seed;
  }
}

/// One edit of any kind that leaves the function well formed.
void editAtRandom(FunctionEditor Editor, std::mt19937 &Random) {
  const Function &F = Editor.function();
  const Inst &I = *std::next(F.instructions().begin(), Random() % F.size());
  if (I.isPhi() || I.is(Op::Unreachable))
    return;
  Builder B(Editor, I);
  ControlFlowEditor Flow(Editor);
  switch (Random() % 9) {
  case 0:
    B.create(InstDesc(Op::LoadPushConstant, 32), B.int32(0));
    return;
  case 1:
    if (!I.isTerminator() && !I.hasUses())
      Editor.erase(I);
    return;
  case 2:
    if (I.isALU())
      Editor.replace(I, B.constant(I.bitSize(), 1));
    return;
  case 3:
    if (I.isALU())
      Editor.setOperand(I, 0, B.constant(I.operand(0).bitSize(), 1));
    return;
  case 4:
    if (I.is(Op::LoadPushConstant))
      Editor.move(I, F.entry().front());
    return;
  case 5:
    if (I.isALU())
      Editor.setFlags(I, I.flags() ^ flag::Exact);
    return;
  case 6:
    Flow.insertConstruct(Op::If, I, B.boolean(true));
    return;
  case 7:
    if (I.is(Op::If))
      Flow.foldIf(I.construct(), Random() % 2);
    return;
  default:
    if (I.block().parent())
      Flow.truncate(I, Op::Terminate);
  }
}

// The runner compares each analysis that is still cached with a fresh one.
TEST(RandomPrograms, CachedAnalysesEqualFreshOnes) {
  for (unsigned Seed = firstSeed(); Seed != firstSeed() + 20; ++Seed) {
    Subject S(Seed);
    const Function &F = S.Editor.shader().entryPoint();
    for (unsigned Step = 0; Step != 25; ++Step) {
      for (const AnalysisInfo *Analysis : functionAnalyses())
        F.lookUp(*Analysis);
      S.Runner.run({"edit", ""}, F, [&](PassContext &) {
        editAtRandom(S.Editor.entryPoint(), S.Random);
      });
      ASSERT_EQ(S.failure(), "") << "seed " << Seed << ", step " << Step;
    }
  }
}

/// Whether `Goal` can be reached from the entry without passing `Avoided`.
bool isReachableAvoiding(const Function &F, const Block &Goal,
                         const Block &Avoided) {
  IdMap<bool> Seen;
  Seen[Avoided] = true;
  SmallVector<const Block *, 16> Worklist = {&F.entry()};
  while (!Worklist.empty()) {
    const Block &B = *Worklist.pop_back_val();
    if (std::exchange(Seen[B], true))
      continue;
    if (&B == &Goal)
      return true;
    llvm::append_range(Worklist, B.successors());
  }
  return false;
}

TEST(RandomPrograms, DominanceMeetsItsDefinition) {
  for (unsigned Seed = firstSeed(); Seed != firstSeed() + 20; ++Seed) {
    Subject S(Seed);
    const Function &F = S.Editor.shader().entryPoint();
    AnalysisHandle<Dominance> Tree = F.get<Dominance>();
    for (const Block &A : F.blocks())
      for (const Block &B : F.blocks()) {
        if (B.predecessors().empty())
          continue;
        ASSERT_EQ(Tree->dominates(A, B), !isReachableAvoiding(F, B, A));
        const Block *Common = &A;
        while (!Tree->dominates(*Common, B))
          Common = Tree->immediateDominator(*Common);
        ASSERT_EQ(&Tree->commonDominator(A, B), Common);
      }
  }
}

} // namespace
