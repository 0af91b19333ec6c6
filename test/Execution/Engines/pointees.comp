// Memory that one type takes for an address and another for data holds an
// address only where one is read, since each engine has addresses of its own.
//
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=3 %s
#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Leaf { uint low, high; };
layout(buffer_reference) buffer Node { Leaf left, right; };
layout(push_constant) uniform P { Node root; };

void main() { root.left.low = root.right.low + root.right.high; }
