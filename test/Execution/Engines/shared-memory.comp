// Barriers order shared memory, and atomics that commute have one result.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { float values[]; };
layout(binding = 1) buffer Out { uint total; int least; float sums[]; };
shared float partial[64];
shared uint bins[4];

void main() {
  uint id = gl_LocalInvocationID.x;
  partial[id] = values[gl_GlobalInvocationID.x];
  if (id < 4)
    bins[id] = 0;
  barrier();
  atomicAdd(bins[floatBitsToUint(partial[63 - id]) & 3], id);
  barrier();
  for (uint stride = 32; stride > 0; stride /= 2) {
    if (id < stride)
      partial[id] += partial[id + stride];
    barrier();
  }
  sums[gl_GlobalInvocationID.x] = partial[id] + bins[id & 3];
  atomicAdd(total, id);
  atomicMin(least, -int(id));
}
