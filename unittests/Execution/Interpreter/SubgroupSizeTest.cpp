// Subgroup operations and built-ins follow the size that is set.

#include "nir/Execution/Interpreter.h"
#include "nir/IR/Text/Parser.h"

#include <gmock/gmock.h>

#include <cstring>

using namespace nir;
using namespace nir::exec;

namespace {

constexpr const char *Kernel = R"(
shader compute {
  decl_struct Rows (block) {
    uvec4[16, stride=32][2, stride=16] all (offset=0)
  }
  workgroup_size 16, 1, 1
  decl_var shader_in uint size (builtin=subgroup_size)
  decl_var shader_in uint count (builtin=num_subgroups)
  decl_var shader_in uint id (builtin=subgroup_id)
  decl_var shader_in uint lane (builtin=subgroup_invocation)
  decl_var shader_in uint index (builtin=local_invocation_index)
  decl_var shader_in uvec4 mask (builtin=subgroup_ge_mask)
  decl_var ssbo struct Rows rows (set=0, binding=0)
  impl main {
    32 %size_at = deref_var &size
    32 %size = @load_deref (%size_at)
    32 %count_at = deref_var &count
    32 %count = @load_deref (%count_at)
    32 %id_at = deref_var &id
    32 %id = @load_deref (%id_at)
    32 %lane_at = deref_var &lane
    32 %lane = @load_deref (%lane_at)
    32 %index_at = deref_var &index
    32 %index = @load_deref (%index_at)
    32 %mask_at = deref_var &mask
    32x4 %mask = @load_deref (%mask_at)
    32 %sum = @reduce (%index) (reduction_op=iadd)
    32x4 %ballot = @ballot (true)
    32 %rotated = @rotate (%index, 1)
    32 %rows = deref_var &rows
    32 %all = deref_struct %rows->all
    32 %row = deref_array %all[%index]
    32 %left = deref_array %row[0]
    @store_deref (%left, %size, %count, %id, %lane)
    32 %right = deref_array %row[1]
    @store_deref (%right, %sum, %ballot.x, %mask.x, %rotated)
  }
})";

constexpr uint32_t NumInvocations = 16;

struct Row {
  uint32_t Size, Count, Id, Lane, Sum, Ballot, FromHere, Rotated;
};

class SubgroupSizeTest : public testing::TestWithParam<uint32_t> {};

TEST_P(SubgroupSizeTest, OperationsStayWithinASubgroup) {
  uint32_t Size = GetParam();
  auto P = llvm::cantFail(parsePipeline(Kernel, ""));
  Scenario Inputs;
  Inputs.Buffers = {{"rows", Bytes(NumInvocations * sizeof(Row)), true}};
  Inputs.Bindings = {{.Elements = {{.Buffer = 0}}}};
  Outputs Results = llvm::cantFail(
      llvm::cantFail(Interpreter::create(P->shaders(), {Size}))->run(Inputs));

  for (uint32_t Index = 0; Index < NumInvocations; ++Index) {
    Row Got;
    std::memcpy(&Got, &Results.Buffers[0][Index * sizeof(Row)], sizeof(Row));
    uint32_t Lane = Index % Size;
    uint32_t First = Index - Lane;
    uint32_t All = (1U << Size) - 1;
    EXPECT_THAT(Got, testing::FieldsAre(
                         Size, NumInvocations / Size, Index / Size, Lane,
                         Size * First + Size * (Size - 1) / 2, All,
                         All >> Lane << Lane, First + (Lane + 1) % Size));
  }
}

INSTANTIATE_TEST_SUITE_P(, SubgroupSizeTest, testing::Values(4, 8, 16));

TEST(SubgroupSize, OthersAreRefused) {
  auto P = llvm::cantFail(parsePipeline(Kernel, ""));
  for (unsigned Size : {2, 12, 32})
    EXPECT_THAT(
        llvm::toString(Interpreter::create(P->shaders(), {Size}).takeError()),
        testing::HasSubstr("subgroups of " + std::to_string(Size)));
}

} // namespace
