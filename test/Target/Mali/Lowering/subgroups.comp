// Subgroup operations take no loop, whether or not all lanes are active.
// RUN: nllc -DSUM %s | FileCheck %s --check-prefix=FULL
// RUN: nllc -DSUM -DSIZE=24 %s | FileCheck %s --check-prefix=PARTIAL
// RUN: nllc -DBRANCH %s | FileCheck %s --implicit-check-not=loops=
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -DSIZE=24 %s
// RUN: nrun -compare=interp,valhall -DBRANCH %s
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
#ifndef SIZE
#define SIZE 32
#endif
layout(local_size_x = SIZE) in;
layout(binding = 0) writeonly buffer Out { uvec4 results[32][8]; };

// CHECK:            .program compute
// FULL-COUNT-4:     CLPER.i32.xor
// FULL-NOT:         CLPER
// PARTIAL-COUNT-15: CLPER.i32.xor
// PARTIAL-NOT:      CLPER
void main() {
  uint id = gl_LocalInvocationIndex, lane = gl_SubgroupInvocationID;
  int x = int(id * 37 % 23) - 9;
  if (gl_WorkGroupID != uvec3(0))
    return;
#ifdef BRANCH
  if (id % 5 == 0 || id % 16 == 2)
    return;
#endif
#ifdef SUM
  results[id][0].x = subgroupAdd(x);
#else
  results[id][0] = uvec4(subgroupAdd(x), subgroupMin(x), subgroupAnd(x | 6),
                         subgroupClusteredMax(float(x), 4) + 9);
  results[id][1] = uvec4(subgroupInclusiveAdd(x), subgroupExclusiveMul(x | 1),
                         subgroupExclusiveMin(uint(x)), subgroupInclusiveXor(x));
  results[id][2] = uvec4(subgroupShuffle(x, 7 - lane % 2 * 4), subgroupShuffleXor(x, 5),
                         subgroupShuffleUp(x, 3), subgroupShuffleDown(x, 2));
  results[id][3] = uvec4(subgroupElect(), subgroupAll(x > -9), subgroupAny(x > 12),
                         subgroupAllEqual(id / 16));
  results[id][4] = uvec4(subgroupBroadcastFirst(x), subgroupBroadcast(x, 7),
                         subgroupBallot(x > 0).x, subgroupQuadSwapDiagonal(x));
  results[id][5] = uvec4(subgroupInclusiveOr(x > 10), subgroupExclusiveXor(x > 0),
                         subgroupClusteredAnd(x > -5, 4), gl_SubgroupLtMask.x);
  results[id][6] = uvec4(unpack32(subgroupAdd(uint64_t(x) << 20)),
                         subgroupMax(int8_t(x)), subgroupMul(float16_t(x & 1) + 1hf) > 20hf);
  results[id][7] = uvec4(gl_SubgroupID, gl_NumSubgroups, gl_SubgroupSize,
                         gl_SubgroupGeMask.x ^ gl_SubgroupEqMask.x);
#endif
}
