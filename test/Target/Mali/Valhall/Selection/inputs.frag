// Unused components of a varying are not interpolated, and the integer position
// of a pixel is not converted twice.
// RUN: nllc %s | FileCheck %s --implicit-check-not=F32_TO_S32 --implicit-check-not=.v4.src
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
layout(location = 0) in vec4 value;
layout(location = 0) out ivec4 color;

// CHECK-DAG: LD_VAR_BUF_IMM.f32.slot{{.}}.src_f32{{.*}} index:0x0
// CHECK-DAG: LD_VAR_BUF_IMM.f32.slot{{.}}.src_f32{{.*}} index:0xC
// CHECK-DAG: U16_TO_U32{{.*}}.h1
void main() {
  color = ivec4(gl_FragCoord.xy, value.x < 0.25, value.w < 0.25);
}
