// An address may come as two words. One that is stored is left out.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan %s | FileCheck %s
// CHECK: agree (8 values checked, 2 left out
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Node { uvec2 self; uint values[8]; };
layout(push_constant) uniform Push { uvec2 address; };

void main() {
  if (gl_WorkGroupID != uvec3(0))
    return;
  Node(address).self = address;
  Node(address).values[gl_LocalInvocationIndex] = 3 * gl_LocalInvocationIndex;
}
