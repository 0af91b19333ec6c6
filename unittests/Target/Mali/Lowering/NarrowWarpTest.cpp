// The lowering follows the target's subgroup size. The interpreter runs each
// kernel before and after it, in subgroups of that size.

#include "nir/Execution/Interpreter.h"
#include "nir/IR/Text/Parser.h"
#include "nir/Target/Mali/Valhall/Valhall.h"

#include <gtest/gtest.h>

namespace nir {
namespace {

constexpr unsigned MaxInvocations = 16;

class NarrowWarp : public testing::TestWithParam<unsigned> {
protected:
  /// A kernel that stores the `%result` of `Body` for each invocation.
  static std::unique_ptr<Pipeline> kernel(StringRef Body, unsigned Invocations,
                                          StringRef BuiltIn = "subgroup_size") {
    return llvm::cantFail(
        parsePipeline(("shader compute {\n workgroup_size " +
                       Twine(Invocations) + "\n decl_var shader_in " +
                       (BuiltIn.contains("mask") ? "uvec4" : "uint") +
                       " given (builtin=" + BuiltIn + R"()
  decl_var shader_in uint index (builtin=local_invocation_index)
  decl_struct Out (block) {
    uint[16, stride=4] words (offset=0)
  }
  decl_var ssbo struct Out results (set=0, binding=0)
  impl main {
    32 %given = deref_var &given
    32 %index_var = deref_var &index
    32 %index = @load_deref (%index_var)
    32 %x = imul %index, %index
    )" + Body + R"(
    32 %results = deref_var &results
    32 %words = deref_struct %results->words
    32 %own = deref_array %words[%index]
    @store_deref (%own, %result)
  }
})")
                          .str(),
                      ""));
  }

  static void lower(Pipeline &P) {
    const TargetInfo Narrow = {.SubgroupSize = GetParam()};
    PassRunner Runner;
    Runner.provide(Narrow);
    for (const ShaderPass *Lowering : valhall::backEnd().passes().OnShaders)
      Runner.run(*Lowering, PipelineEditor(P));
    llvm::cantFail(Runner.takeError());
  }

  static exec::Bytes run(const Pipeline &P) {
    exec::Scenario Inputs;
    Inputs.Buffers = {{"results", exec::Bytes(4 * MaxInvocations), true}};
    Inputs.Bindings = {{.Elements = {{.Buffer = 0}}}};
    auto Engine =
        llvm::cantFail(exec::Interpreter::create(P.shaders(), {GetParam()}));
    return llvm::cantFail(Engine->run(Inputs)).Buffers[0];
  }

  static void expectSameWhenLowered(Pipeline &P) {
    const std::string Text = P.text();
    const exec::Bytes Expected = run(P);
    lower(P);
    EXPECT_NE(P.text(), Text);
    EXPECT_EQ(run(P), Expected) << Text;
  }

  static unsigned count(const Pipeline &P, Op O) {
    return P.find(Stage::Compute)->entryPoint().count(O);
  }
};

TEST_P(NarrowWarp, BuiltInsKeepTheirValues) {
  for (StringRef BuiltIn : {"subgroup_size", "subgroup_id", "num_subgroups"})
    expectSameWhenLowered(
        *kernel("32 %result = @load_deref (%given)", 14, BuiltIn));
  for (StringRef Mask :
       {"subgroup_ge_mask", "subgroup_gt_mask", "subgroup_le_mask"})
    expectSameWhenLowered(
        *kernel("32x4 %mask = @load_deref (%given)\n32 %result = mov %mask.x",
                14, Mask));
}

TEST_P(NarrowWarp, OperationsKeepTheirValues) {
  for (StringRef Body :
       {"32 %result = @reduce (%x) (reduction_op=iadd)",
        "32 %result = @inclusive_scan (%x) (reduction_op=iadd)",
        "32 %result = @exclusive_scan (%x) (reduction_op=ixor)",
        "32 %result = @rotate (%x, 3)",
        "32 %lane = iand %x, 3\n32 %result = @shuffle (%x, %lane)",
        R"(1 %five = ieq %index, 5
           1 %any = @reduce (%five) (reduction_op=ior)
           32 %result = b2i32 %any)"}) {
    const auto P = kernel(Body, MaxInvocations);
    expectSameWhenLowered(*P);
    for (Op Gone : {Op::Reduce, Op::InclusiveScan, Op::ExclusiveScan,
                    Op::Rotate, Op::Shuffle})
      EXPECT_EQ(count(*P, Gone), 0U);
  }
}

// This code reads inactive lanes, which only the hardware defines.
TEST_P(NarrowWarp, PartOfAWarpReadsEachOtherLaneOnce) {
  const auto P =
      kernel("32 %sum = @reduce (%x) (reduction_op=iadd)\n"
             "32 %result = @inclusive_scan (%sum) (reduction_op=iadd)",
             GetParam() + 1);
  lower(*P);
  EXPECT_EQ(count(*P, Op::ShuffleXor), GetParam() - 1);
  EXPECT_EQ(count(*P, Op::ReadInvocation), GetParam() - 1);
}

INSTANTIATE_TEST_SUITE_P(, NarrowWarp, testing::Values(4, 8));

} // namespace
} // namespace nir
