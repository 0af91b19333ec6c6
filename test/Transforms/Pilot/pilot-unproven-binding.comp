// A binding that only some invocations read may not be bound, so the pilot must
// not read it. One that all of them have read is bound.
// RUN: nopt -passes=default,lower-explicit-io,pilot,dce %s | FileCheck %s
// CHECK:      impl main
// CHECK-NOT:  var=always
// CHECK:      if
// CHECK:      @load_ubo {{.*}}var=sometimes
// CHECK-NOT:  var=always
// CHECK:      pilot
// CHECK-NOT:  var=sometimes
#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uint values[]; };
layout(binding = 1) uniform A { uint limit; uvec4 scale; } always;
layout(binding = 2) uniform S { uint bias; } sometimes;

void main() {
  uint i = gl_LocalInvocationID.x;
  if (i < always.limit)
    values[i] = i * always.scale.y + sometimes.bias;
}
