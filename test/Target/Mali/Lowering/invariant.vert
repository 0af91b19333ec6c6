// An Invariant position is computed alike whatever else uses its terms: the
// texel stays 32 bits, and the device takes each sine, even of a constant.
// RUN: nllc -mno-pilot %s | FileCheck %s
// RUN: nllc -mno-pilot -DSHARED %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 other;
layout(binding = 0) uniform mediump sampler2D heights;
invariant gl_Position;

// CHECK-LABEL: .program position
// CHECK-DAG:   TEX_SINGLE{{.*}}.32.r
// CHECK-DAG:   FSIN_TABLE
// CHECK-DAG:   FEXP
// CHECK-LABEL: .program varying
void main() {
  mediump vec4 texel = textureLod(heights, at.xy, 0);
  float angle = at.z > 0 ? 1.3 : 2.7;
  gl_Position = vec4(at.x + texel.x * at.z, at.y, sin(angle) / 2, at.w);
  // Whether a loop is unrolled depends on all the work in it.
  for (int octave = 0; octave < 2; ++octave)
    gl_Position.y += exp2(-3.5 - octave);
  other = at;
#ifdef SHARED
  other.xy = vec2(texel.y * at.z, angle);
#endif
}
