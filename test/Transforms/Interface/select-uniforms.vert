// The pilot loads all of a small array, and the vertex selects. A long one stays.
//
// RUN: nllc %s | FileCheck %s --check-prefixes=CHECK,SMALL
// RUN: nllc -DLENGTH=5 %s | FileCheck %s --check-prefixes=CHECK,LOADED
// RUN: nllc -mno-pilot %s | grep LD_PKA | count 1
// RUN: nrun -compare=interp,valhall %s
#version 450
#ifndef LENGTH
#define LENGTH 3
#endif
layout(binding = 0) uniform Instances { vec4 offsets[LENGTH]; };
layout(location = 0) in vec4 position;

// CHECK:     .program position
// SMALL-NOT: LD_PKA
// LOADED:    LD_PKA
// CHECK:     STORE
void main() {
  gl_Position = position + offsets[uint(gl_VertexIndex) % LENGTH];
}
