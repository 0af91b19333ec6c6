// RUN: %glslang --target-env vulkan1.2 %s -o %t.spv && %round-trip --no-run %t.spv
// RUN: nopt %t.spv | FileCheck %s
// RUN: nopt -emit=spirv -o %t %t.spv && spirv-dis %t/comp.spv | FileCheck %s --check-prefix=OUT
// RUN: nllc -verify-each %t.spv | FileCheck %s --check-prefix=CODE

// Device addresses keep their alignment, and export needs no 64-bit integers.
// CHECK:   deref_cast {{.*}}align_mul=16
// OUT-NOT: Int64
// OUT:     OpLoad %v4float {{.*}} Aligned 16
// CODE:    LOAD.i128
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { vec4 value; Node next; };
layout(push_constant) uniform Roots { Node head; uvec2 target; };

void main() {
  vec4 sum = vec4(0);
  for (Node node = head; uvec2(node) != uvec2(0); node = node.next)
    sum += node.value;
  Node(target).value = sum;
}
