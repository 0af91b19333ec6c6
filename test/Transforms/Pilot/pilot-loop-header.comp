// What a loop reads before it can end moves to the pilot. What follows its exit
// may never be read, and stays.
// RUN: nllc -stop-after=pilot %s | FileCheck %s
// RUN: nrun -compare=interp,valhall %s
#version 450
layout(binding = 0) uniform Limit { uint limit; };
layout(binding = 1) uniform Step { uint step; };
layout(binding = 2) buffer Out { uint sum; };

// CHECK:     loop
// CHECK-NOT: @load_ubo
// CHECK:     break
// CHECK:     @load_ubo
// CHECK:     pilot
// CHECK:     @load_ubo
void main() {
  for (uint i = 0; i < limit % 16; ++i)
    sum += step;
}
