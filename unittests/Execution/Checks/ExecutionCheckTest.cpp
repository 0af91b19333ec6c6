// What `nopt -verify-execution` does: blame the pass that changes the outputs.

#include "nir/Execution/Checks/Check.h"
#include "nir/IR/PassInstruments.h"
#include "nir/IR/Text/Parser.h"
#include "nir/IR/Walk.h"

#include <gmock/gmock.h>

using namespace nir;

namespace {

constexpr const char *Subtraction = R"(
shader compute {
  decl_var ssbo uint number (set=0, binding=0)
  impl main {
    32 %number = deref_var &number
    32 %x = @load_deref (%number)
    32 %odd = ior %x, 1
    32 %difference = isub 100, %odd
    @store_deref (%number, %difference)
  }
})";

template <Op Which> void swapOperandsOf(FunctionEditor &Editor) {
  forEachInst(Editor.function(), Which, [&](const Inst &I) {
    Value First = I.operand(0);
    Editor.setOperand(I, 0, I.operand(1));
    Editor.setOperand(I, 1, First);
  });
}

TEST(ExecutionCheckTest, BlamesTheWrongPassAndNotTheRightOne) {
  auto P = llvm::cantFail(parsePipeline(Subtraction, ""));
  auto Check = llvm::cantFail(exec::ExecutionCheck::record(*P));
  PassInstruments Instruments({}, llvm::nulls());
  Instruments.checkAfterChange([&] { return Check.verify(*P); });
  PassRunner Runner(&Instruments);
  PipelineEditor Editor(*P);

  EXPECT_TRUE(
      Runner.run(FunctionPass({"right", ""}, swapOperandsOf<Op::IOr>), Editor));
  Runner.run(FunctionPass({"wrong", ""}, swapOperandsOf<Op::ISub>), Editor);
  EXPECT_THAT(llvm::toString(Runner.takeError()),
              testing::StartsWith("after pass 'wrong': the pipeline computes "
                                  "something else: buffer 0.0"));
}

} // namespace
