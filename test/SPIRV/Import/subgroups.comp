// RUN: %glslang --target-env vulkan1.1 %s -o %t.spv && %round-trip %t.spv
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Results { uvec4 results[16][7]; };

void main() {
  uint id = gl_LocalInvocationIndex, x = id * id + 3;
  bool some = id % 3 == 1;
  uvec4 ballot = subgroupBallot(some);
  results[id][0] = uvec4(subgroupElect(), subgroupAll(some), subgroupAny(some), subgroupAllEqual(vec2(1, id)));
  results[id][1] = uvec4(subgroupBallotBitCount(~ballot), subgroupBallotInclusiveBitCount(ballot),
                         subgroupBallotExclusiveBitCount(ballot), subgroupInverseBallot(ballot));
  results[id][2] = uvec4(subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(~ballot),
                         subgroupBallotBitExtract(ballot, 15 - id), subgroupBroadcastFirst(x));
  results[id][3] = uvec4(subgroupBroadcast(uvec2(x, id), 5), subgroupShuffle(x, 15 - id), subgroupShuffleXor(x, 6));
  results[id][4] = uvec4(subgroupAdd(x), subgroupInclusiveMax(x % 7), subgroupExclusiveAdd(float(x)), subgroupClusteredXor(x, 4));
  results[id][5] = uvec4(subgroupQuadBroadcast(x, 2), subgroupQuadSwapHorizontal(x), subgroupQuadSwapVertical(x), subgroupQuadSwapDiagonal(x));
  uint up = subgroupShuffleUp(x, 2), down = subgroupShuffleDown(x, 3);
  results[id][6] = uvec4(id >= 2 ? up : 0, id < 13 ? down : 0, subgroupOr(some), subgroupMin(int(x) - 9));
}
