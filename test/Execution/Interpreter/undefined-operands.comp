// An operand for which SPIR-V defines no result leaves that value out. Only the
// last of 16 lanes has one.
//
// RUN: nrun -against=%s %s -refine=0 '-DEXPR=(v * 2)[id / 5]' | FileCheck %s
// RUN: nrun -against=%s %s -refine=0 '-DEXPR=1u << id + 17' | FileCheck %s
// RUN: nrun -against=%s %s -refine=0 '-DEXPR=-8 >> id + 17' | FileCheck %s
// RUN: nrun -against=%s %s -refine=0 '-DEXPR=bitfieldExtract(id, int(id), 18)' | FileCheck %s
// RUN: nrun -against=%s %s -refine=0 '-DEXPR=7 %% (15 - id)' | FileCheck %s
// CHECK: agree{{.*}}(15 values checked, 1 left out
#version 460
layout(local_size_x = 16) in;
layout(binding = 0) writeonly buffer Out { float results[16]; };

void main() {
  if (gl_WorkGroupID != uvec3(0))
    return;
  uint id = gl_LocalInvocationIndex;
  vec3 v = vec3(id, 1, 2);
  results[id] = float(EXPR);
}
