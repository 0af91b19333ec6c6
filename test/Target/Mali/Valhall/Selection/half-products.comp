// Sums that share a word are updated together, even if that takes packing the
// factors: each packed word serves a whole row.
// RUN: nllc %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { f16vec2 sums[4]; f16vec2 a[2], b[4]; };

// CHECK:         .program compute
// CHECK-COUNT-8: FMA.v2f16
// CHECK-NOT:     FMA
void main() {
  if (gl_WorkGroupID != uvec3(0))
    return;
  f16vec2 first = a[0], second = a[1];
  [[unroll]] for (int i = 0; i < 4; ++i) {
    f16vec2 sum = sums[i], factor = b[i];
    sum.x = fma(first.x, factor.x, fma(first.y, factor.y, sum.x));
    sum.y = fma(second.x, factor.x, fma(second.y, factor.y, sum.y));
    sums[i] = sum;
  }
}
