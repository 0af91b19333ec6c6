// Subgroup operations, with all lanes and with some.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { float values[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

uint next;
void put(uint x) { results[next++] = x; }

void main() {
  uint id = gl_GlobalInvocationID.x, lane = gl_SubgroupInvocationID;
  next = id * 32;
  uint x = floatBitsToUint(values[id]) >> 5 & 255;
  put(subgroupAdd(x)); put(subgroupClusteredMax(x, 4)); put(subgroupBroadcast(x, 5));
  put(subgroupShuffle(x, x & 15)); put(subgroupShuffleXor(x, 6));
  put(subgroupQuadSwapVertical(x)); put(subgroupQuadBroadcast(x, 2));
  uint below = subgroupShuffleUp(x, 2), above = subgroupShuffleDown(x, 3);
  put(lane >= 2 ? below : 0); put(lane < 13 ? above : 0);
  put(floatBitsToUint(subgroupAdd(values[id])));
  put(gl_SubgroupLtMask.x + gl_SubgroupID + gl_NumSubgroups);
  if (x % 3 != 0) {
    uvec4 odd = subgroupBallot(x % 2 == 1);
    put(odd.x); put(subgroupBallotExclusiveBitCount(odd)); put(uint(subgroupElect()));
    put(subgroupInclusiveAdd(x)); put(subgroupExclusiveXor(x)); put(subgroupMin(x));
    put(subgroupBroadcastFirst(x)); put(uint(subgroupAll(x > 9)));
    put(uint(subgroupAny(x > 240))); put(uint(subgroupAllEqual(x / 256)));
  }
}
