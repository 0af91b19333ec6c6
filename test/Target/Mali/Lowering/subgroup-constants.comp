// A reduction or scan of a constant takes in only the active lanes.
// RUN: echo '{"buffers": {"0.0": [0, 0, 0, 0]}}' > %t.jsonl
// RUN: nrun -engine=valhall -verify-each -inputs=%t.jsonl %s | FileCheck %s
#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { uvec4 result; };

// Lanes 1, 4, 7, 10 and 13 are active: 5, 3, 2 * 2 and 5 * 2.0.
// CHECK: "0.0":{{ *}}"0500000003000000040000000a000000"
void main() {
  if (gl_SubgroupInvocationID % 3 != 1)
    return;
  uvec4 sums = uvec4(subgroupAdd(1), subgroupInclusiveAdd(1),
                     subgroupExclusiveMul(2), subgroupAdd(2.0));
  if (gl_SubgroupInvocationID == 7)
    result = sums;
}
