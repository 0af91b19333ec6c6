// Each half of a vertex shader has only the loads, arithmetic and control flow
// that its own outputs need.
// RUN: nllc -mno-pilot %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -verify-each -mno-pilot %s
#version 460
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 data;
layout(location = 0) out vec2 first;
layout(location = 0, component = 2) out vec2 second;

// CHECK:     .shader vertex{{.*}} writes_point_size
// CHECK:     .program position
// CHECK-NOT: {{loops=|index:0x1|BRANCHZ}}
// CHECK:     STORE.i128.istream
// CHECK-NOT: {{index:0x1|BRANCHZ}}
// CHECK:     .program varying{{.*}} loops=1
// One load serves all reads of an attribute, and one store both outputs.
// CHECK-NOT: LD_ATTR_IMM{{.*}}index:0x0
// CHECK:     LD_ATTR_IMM.v3.f32{{.*}}index:0x1
// CHECK-NOT: {{LD_ATTR|FRCP|STORE}}
// CHECK:     STORE.i128.estream
// CHECK-NOT: STORE
// CHECK:     .program point_position
void main() {
  gl_Position = position;
  gl_PointSize = 2;
  first = vec2(data.x, gl_InstanceIndex - gl_BaseInstance);
  for (int i = 0; i < gl_VertexIndex - gl_BaseVertex; ++i)
    first.x = first.x * 0.5 + data.y;
  second = vec2(data.z, gl_DrawID);
}
