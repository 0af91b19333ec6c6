// Early returns, narrow attributes, textures and stores in a vertex shader.
// RUN: nllc %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 position;
layout(location = 1, component = 2) in vec2 at;
layout(location = 2) in mat3 basis;
layout(location = 5) in f16vec3 halves;
layout(location = 6) in i16vec2 shorts;
layout(location = 0) out vec4 color;
layout(location = 1) flat out ivec2 numbers;
layout(binding = 0) buffer Marks { uint seen[64]; };
layout(binding = 1) uniform sampler2D plane;

// The store to memory belongs to the position program alone.
// CHECK:     .shader vertex{{.*}} writes_layer{{.*}} writes_memory
// CHECK:     .program position
// CHECK:     STORE.i32.slot
// CHECK:     .program varying
// CHECK-NOT: STORE.i32.slot
// CHECK:     TEX_SINGLE{{.*}}.zero
// CHECK-NOT: STORE.i32.slot
// CHECK:     .program pilot
void main() {
  gl_Layer = 0;
  if (at.x > 0.9) {
    gl_Position = position.yxzw;
    color = vec4(1);
    numbers = ivec2(2);
    return;
  }
  seen[gl_VertexIndex & 63] = 7;
  gl_Position = position;
  color = vec4(basis[gl_VertexIndex % 3] * vec3(halves), at.y) + texture(plane, at);
  numbers = ivec2(shorts) + gl_ViewIndex;
}
