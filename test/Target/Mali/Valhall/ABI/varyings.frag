// Every kind of varying, and more of them than LD_VAR_BUF_IMM reaches.
// RUN: nllc %S/Data/varyings.vert %s | FileCheck %s
// RUN: nllc %s | FileCheck %s --check-prefix=LONE
// RUN: nrun -compare=interp,valhall -verify-each %S/Data/varyings.vert %s
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec3 smooth3;
layout(location = 1) noperspective in vec2 linear;
layout(location = 2) flat in i64vec3 longs;
layout(location = 4) in f16vec3 halves;
layout(location = 5) centroid in float inner;
layout(location = 6) in vec4 many[18];
layout(location = 0) out vec4 color[3];
layout(location = 3) out uvec4 words;

// CHECK:     .attribute location=17 index=17
// CHECK:     .program fragment
// CHECK-DAG: LD_VAR{{.*}}.explicit
// CHECK-DAG: LD_VAR_BUF_IMM.f32{{.*}}.src_flat32
// CHECK-DAG: LD_VAR_IMM
// CHECK-DAG: LD_VAR_SPECIAL

// Alone, a stage gives each location its 16 bytes.
// LONE-DAG: .varying f32 location=0 count=3 offset=0
// LONE-DAG: .varying f32 location=1 count=2 offset=16 noperspective
// LONE-DAG: .varying flat32 location=3 count=2 offset=48
// LONE-DAG: .varying f16 location=4 count=3 offset=64
void main() {
  color[0] = vec4(interpolateAtOffset(smooth3, vec2(0.25, -0.125)), inner);
  color[1] = vec4(linear, halves.x * halves.y, halves.z);
  color[2] = vec4(0);
  for (int i = 0; i < 18; ++i)
    color[2] += many[i] * abs(many[i]);
  words = uvec4(unpack32(uint64_t(longs.x)), longs.y >> 31, longs.z >> 30);
}
