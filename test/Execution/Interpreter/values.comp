// Given inputs give these values, worked out by hand.
// RUN: echo '{"buffers": {"0.0": [1, 2, 3, 4, 0, 0, 0, 0]}, "push_constants": [10, 0.5], "groups": [2]}' > %t.json
// RUN: nrun -engine=interp -inputs=%t.json %s | FileCheck %s
// RUN: nrun -engine=valhall -inputs=%t.json %s | FileCheck %s
// CHECK: {"buffers": {"0.0": "0b0000000e000000130000001a0000000000003f0000803f0000c03f00000040"}}
#version 460
layout(local_size_x = 2) in;
layout(binding = 0) buffer Data { uint integers[4]; float floats[]; };
layout(push_constant) uniform Push { uint bias; float scale; };

void main() {
  uint id = gl_GlobalInvocationID.x, x = integers[id];
  integers[id] = x * x + bias;
  floats[id] = x * scale;
}
