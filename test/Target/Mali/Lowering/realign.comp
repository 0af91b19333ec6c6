// Eight words at any word take three loads, which stay inside the buffer.
//
// RUN: nllc -stop-after=realign-loads %s | FileCheck %s
// RUN: nllc -stop-after=realign-loads -mno-pilot %s | not grep load_global
// RUN: nrun -compare=interp,valhall -seeds=3 %s
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { uint words[23]; };
layout(binding = 1) writeonly buffer Out { uint sums[16]; };
layout(binding = 2) buffer Changing { uint changing[64]; };

void main() {
  uint id = gl_LocalInvocationID.x, sum = 0;
  // CHECK:         @get_ssbo_size
  // CHECK:         umin
  // CHECK-COUNT-3: 32x4 {{.*}} @load_global
  for (uint k = 0; k < 8; ++k)
    sum = sum * 3 + words[id + k];

  // Other invocations may be writing the neighbours of these.
  // CHECK-COUNT-3: @load_ssbo (
  for (uint k = 0; k < 3; ++k)
    sum = sum * 3 + changing[id * 3 + k];
  changing[id * 3] = sum;
  sums[id] = sum;
}
