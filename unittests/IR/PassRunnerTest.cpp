// The ways in which a pass can mishandle analyses, each shown to be harmless or
// reported. The passes here are faulty on purpose. test/IR/misuse.test has the
// mistakes that do not compile.

#include "nir/Analysis/ResultTable.h"
#include "nir/IR/PassInstruments.h"
#include "nir/IR/Text/Parser.h"
#include "nir/IR/Walk.h"

#include <gmock/gmock.h>

using namespace nir;
using testing::AllOf;
using testing::HasSubstr;

namespace {

constexpr const char *TwoFunctions = R"(
shader compute {
  decl_var ssbo uint result (set=0, binding=0)
  impl main {
    32 %dead = iadd 1, 2
    32 %seven = call second ()
    32 %result = deref_var &result
    @store_deref (%result, %seven)
  }
  impl second -> uint {
    32 %sum = iadd 3, 4
    return %sum
  }
})";

/// Counts instructions, and declares that it reads `Declared`.
template <Change Declared> struct InstCount {
  using Unit = Function;
  static constexpr const char *Name = "inst-count";
  static constexpr Change Reads = Declared;

  explicit InstCount(const Function &F) : Count(F.size()) {}
  void print(raw_ostream &OS, const Function &) const {
    OS << "instructions: " << Count << '\n';
  }

  unsigned Count;
};

using SoundCount = InstCount<Change::Insertion | Change::Removal>;
using ForgetfulCount = InstCount<Change::Insertion>;

void eraseUnused(FunctionEditor &Editor) {
  forEachInst(Editor.function(), Op::IAdd,
              [&](const Inst &I) { Editor.eraseIfDead(I); });
}

constexpr FunctionPass EraseUnused{{"erase-unused", ""}, eraseUnused};

class PassRunnerTest : public testing::Test {
protected:
  static InstrumentOptions strictChecks() {
    InstrumentOptions Options;
    Options.Verify = Options.RejectIdleEdits = true;
    return Options;
  }

  bool run(void (*Body)(FunctionEditor &)) {
    return Runner.run(FunctionPass({"faulty", ""}, Body), Editor);
  }
  std::string failure() { return llvm::toString(Runner.takeError()); }

  std::unique_ptr<Pipeline> P = llvm::cantFail(parsePipeline(TwoFunctions, ""));
  PipelineEditor Editor{*P};
  const Function &First = *P->shaders()[0]->functions()[0];
  const Function &Second = *P->shaders()[0]->functions()[1];
  PassInstruments Instruments{strictChecks(), llvm::nulls()};
  PassRunner Runner{&Instruments};
};

TEST_F(PassRunnerTest, APassThatSaysAndChangesNothingKeepsAnalyses) {
  auto Before = First.snapshot<SoundCount>();
  EXPECT_FALSE(run([](FunctionEditor &) {}));
  EXPECT_EQ(&*First.snapshot<SoundCount>(), &*Before);
  EXPECT_EQ(failure(), "");
}

TEST_F(PassRunnerTest, WritingAnEqualValueIsNoChange) {
  EXPECT_FALSE(run([](FunctionEditor &Edit) {
    forEachInst(Edit.function(), Op::IAdd, [&](const Inst &I) {
      Edit.setOperand(I, 0, Edit.constant(32, I.operand(0).asUInt()));
      Edit.setFlags(I, I.flags());
      Edit.move(I, *I.next());
    });
  }));
  EXPECT_EQ(failure(), "");
}

TEST_F(PassRunnerTest, ReportsAPassThatInvalidatesAndChangesNothing) {
  run([](FunctionEditor &Edit) {
    Builder B(Edit);
    Edit.erase(B.create(InstDesc(Op::Mov, 32), B.int32(1)));
  });
  EXPECT_EQ(failure(), "after pass 'faulty': the pipeline was edited, but is "
                       "the same as before");
  EXPECT_EQ(Instruments.passTotals().at("faulty").IdleEdits, 1U);
}

TEST_F(PassRunnerTest, AChangeInOneFunctionLeavesTheNextItsAnalyses) {
  auto OfFirst = First.snapshot<SoundCount>();
  auto OfSecond = Second.snapshot<SoundCount>();
  EXPECT_TRUE(Runner.run(EraseUnused, Editor));
  EXPECT_EQ(First.get<SoundCount>()->Count, OfFirst->Count - 1);
  EXPECT_EQ(&*Second.snapshot<SoundCount>(), &*OfSecond);
  EXPECT_EQ(failure(), "");
}

TEST_F(PassRunnerTest, AnAnalysisSurvivesChangesThatItDoesNotRead) {
  auto Before = First.snapshot<SoundCount>();
  EXPECT_TRUE(run([](FunctionEditor &Edit) {
    Edit.setFlags(Edit.function().entry().front(), flag::NoSignedWrap);
  }));
  EXPECT_EQ(&*First.snapshot<SoundCount>(), &*Before);
  EXPECT_EQ(failure(), "");
}

TEST_F(PassRunnerTest, AnEditOutsideAnyRunnerStillInvalidates) {
  unsigned Before = First.get<SoundCount>()->Count;
  FunctionEditor Direct = Editor.edit(First.shader()).edit(First);
  eraseUnused(Direct);
  EXPECT_EQ(First.get<SoundCount>()->Count, Before - 1);
}

TEST_F(PassRunnerTest, StopsAPassThatReadsAnAnalysisItHasSpoiled) {
  EXPECT_DEATH(run([](FunctionEditor &Edit) {
                 auto Size = Edit.function().get<SoundCount>();
                 eraseUnused(Edit);
                 llvm::nulls() << Size->Count;
               }),
               "analysis 'inst-count' of function 'main' .* was used after");
}

TEST_F(PassRunnerTest, ASnapshotOutlastsTheChangesThatItDeclares) {
  run([](FunctionEditor &Edit) {
    auto Size = Edit.function().snapshot<SoundCount, Change::Removal>();
    unsigned Before = Edit.function().size();
    eraseUnused(Edit);
    EXPECT_EQ(Size->Count, Before);
  });
  EXPECT_EQ(failure(), "");
}

TEST_F(PassRunnerTest, ReportsASnapshotThatIsUsedAfterAnotherKindOfChange) {
  run([](FunctionEditor &Edit) {
    auto Size = Edit.function().snapshot<SoundCount, Change::Attribute>();
    eraseUnused(Edit);
    llvm::nulls() << Size->Count;
  });
  EXPECT_EQ(failure(), "after pass 'faulty': function 'main' of the compute "
                       "shader: a snapshot of analysis 'inst-count' was used "
                       "after a kind of change that was not declared");
}

TEST_F(PassRunnerTest, ReportsAQuestionAboutANewerValueButNotAConstant) {
  run([](FunctionEditor &Edit) {
    const ResultTable<int> Table(Edit.function(), "table",
                                 Edit.function().numIds());
    EXPECT_EQ(Table[Edit.constant(32, 99)], 0);
  });
  EXPECT_EQ(failure(), "");
  run([](FunctionEditor &Edit) {
    const ResultTable<int> Table(Edit.function(), "table",
                                 Edit.function().numIds());
    Builder B(Edit);
    llvm::nulls() << Table[B.create(InstDesc(Op::Mov, 32), B.int32(1))];
  });
  EXPECT_THAT(failure(), HasSubstr("a snapshot of analysis 'table' was asked "
                                   "about something newer than itself"));
}

TEST_F(PassRunnerTest, ReportsAChangeBehindTheEditorsBack) {
  EXPECT_FALSE(run([](FunctionEditor &Edit) {
    const_cast<InstDesc &>(Edit.function().entry().front().desc()).Flags =
        flag::NoSignedWrap;
  }));
  EXPECT_EQ(failure(), "after pass 'faulty': function 'main' of the compute "
                       "shader changed, but no change was recorded");
}

TEST_F(PassRunnerTest, VerifiesAgainAfterAChangeBehindTheEditorsBack) {
  run([](FunctionEditor &) {});
  run([](FunctionEditor &Edit) {
    const_cast<InstDesc &>(Edit.function().entry().front().desc()).BitSize = 16;
  });
  EXPECT_THAT(failure(), HasSubstr("operand 0 must have 16 bits, not 32"));
}

TEST_F(PassRunnerTest, ReportsAChangeToADecorationBehindTheEditorsBack) {
  run([](FunctionEditor &Edit) {
    const_cast<Variable *>(Edit.shader().variables()[0])->Decor.Binding = 1;
  });
  EXPECT_EQ(failure(),
            "after pass 'faulty': the compute shader changed, but no "
            "change was recorded");
}

TEST_F(PassRunnerTest, ErasingAFunctionAddsToTheTotalOfChanges) {
  ShaderEditor Owner = Editor.edit(First.shader());
  Builder B(Owner.addFunction("unused"));
  for (unsigned Count = 0; Count != 10; ++Count)
    B.create(InstDesc(Op::Mov, 32), B.int32(Count));
  uint64_t Before = P->totalChanges();
  Owner.eraseFunctionsIf(
      [](const Function &F) { return F.name() == "unused"; });
  EXPECT_GT(P->totalChanges(), Before);
}

TEST_F(PassRunnerTest, ReportsAnAnalysisThatDeclaresTooLittle) {
  First.get<ForgetfulCount>();
  Runner.run(EraseUnused, Editor);
  EXPECT_THAT(failure(),
              AllOf(HasSubstr("after pass 'erase-unused': function 'main'"),
                    HasSubstr("analysis 'inst-count'"),
                    HasSubstr("cached: instructions: 5\n"
                              "  fresh:  instructions: 4")));
}

TEST_F(PassRunnerTest, ReportsAHandWrittenWalkThatErasesTooMuch) {
  run([](FunctionEditor &Edit) {
    for (const Inst &I : Edit.function().instructions())
      if (I.is(Op::IAdd))
        Edit.erase(I);
  });
  EXPECT_EQ(failure(), "after pass 'faulty': function 'second' of the compute "
                       "shader: operand 0 no longer exists\n"
                       "  in b0: return %<erased>");
}

TEST_F(PassRunnerTest, RunsNothingAfterAFailure) {
  Runner.fail(makeError("first"));
  EXPECT_FALSE(Runner.run(EraseUnused, Editor));
  Runner.fail(makeError("second"));
  EXPECT_EQ(failure(), "first");
  EXPECT_TRUE(Runner.run(EraseUnused, Editor));
}

TEST_F(PassRunnerTest, AWalkSurvivesTheErasureOfWhatComesNext) {
  SmallVector<Op> Visited;
  FunctionEditor Edit = Editor.edit(First.shader()).edit(First);
  forEachInst(First, [&](const Inst &I) {
    Visited.push_back(I.op());
    if (I.is(Op::DerefVar)) {
      Edit.erase(*I.next());
      Edit.erase(I);
    }
  });
  EXPECT_THAT(Visited, testing::ElementsAre(Op::IAdd, Op::Call, Op::DerefVar,
                                            Op::Fallthrough));
}

} // namespace
