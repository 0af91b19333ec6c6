// The assembler is older than some of these modes, so they go in as text.
// RUN: %glslang --target-env vulkan1.1 %s -o %t.spv && %round-trip %t.spv
// RUN: nopt %t.spv | sed 's/spirv_version/maximal_reconvergence, subgroup_uniform_control_flow, &/' > %t.nir
// RUN: nopt -passes=default -emit=spirv -o %t %t.nir
// RUN: grep -c SPV_KHR_maximal_reconvergence %t/comp.spv
// RUN: grep -c SPV_KHR_subgroup_uniform_control_flow %t/comp.spv
// RUN: nopt %t/comp.spv | FileCheck %s
// RUN: head -c 192 /dev/zero > %t.bin
// RUN: nrun -groups=1,1,1 -buffer=0.0=%t.bin -dump=0.0=%t.out %t/comp.spv
// RUN: od -v -An -tx4 -w32 %t.out | FileCheck %s --check-prefix=LANES
// RUN: nrun -engine=valhall -groups=1,1,1 -buffer=0.0=%t.bin -dump=0.0=%t.out %t/comp.spv
// RUN: od -v -An -tx4 -w32 %t.out | FileCheck %s --check-prefix=LANES

// CHECK: shader compute (maximal_reconvergence, subgroup_uniform_control_flow,

// Each row gives, for each lane, the lanes that ran a ballot together with it.
#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint rows[6][8]; };

uint together() { return subgroupBallot(true).x; }

uint leaveEarly(uint id, uint trips) {
  for (uint i = 0; i < trips; ++i)
    if (id == i)
      return together();
  return together();
}

void main() {
  uint id = gl_LocalInvocationIndex, zero = rows[0][id] & 1, seen = 0;

  // Equal operations on two sides of a branch stay apart.
  // LANES: 00000055 000000aa 00000055 000000aa 00000055 000000aa 00000055 000000aa
  if ((id & 1) == 0)
    seen = together();
  else
    seen = together();
  rows[0][id] = seen;

  // A block that leaves a loop runs in its own trip.
  // LANES-NEXT: 00000003 00000003 0000000c 0000000c 00000030 00000030 000000c0 000000c0
  for (uint i = zero;; ++i)
    if (id / 2 <= i) {
      seen = together();
      break;
    }
  rows[1][id] = seen;

  // That holds once the loop is unrolled.
  // LANES-NEXT: 0000000f 0000000f 0000000f 0000000f 000000f0 000000f0 000000f0 000000f0
  for (uint i = 0; i < 2; ++i)
    if (id / 4 == i) {
      seen = together();
      break;
    }
  rows[2][id] = seen;

  // Lanes that continue meet the rest before the step.
  // LANES-NEXT: 000000ff 000000ff 000000ff 000000ff 000000ff 000000ff 000000ff 000000ff
  for (uint i = zero; i < 1; seen = together(), ++i) {
    if (id < 3)
      continue;
    rows[3][id] = together();
  }
  rows[3][id] = seen;

  // Lanes that return early meet the rest after the call, and not before.
  // LANES-NEXT: 00000001 00000002 00000004 000000f8 000000f8 000000f8 000000f8 000000f8
  // LANES-NEXT: 000000ff 000000ff 000000ff 000000ff 000000ff 000000ff 000000ff 000000ff
  rows[4][id] = leaveEarly(id, zero + 3);
  rows[5][id] = together();
}
