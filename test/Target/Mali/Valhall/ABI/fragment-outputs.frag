// Tests come before blending, and each target gets four components.
// RUN: nllc %s | FileCheck %s
// RUN: nllc -DDUAL %s | FileCheck %s --check-prefix=DUAL
// RUN: nllc -DEARLY %s | FileCheck %s --check-prefix=EARLY --implicit-check-not=ZS_EMIT
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -verify-each -DDUAL %s
#version 460
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;
#ifdef DUAL
layout(location = 0, index = 1) out vec4 factor;
#else
layout(location = 2) out ivec2 numbers;
#endif
#ifdef EARLY
layout(early_fragment_tests) in;
#endif

// CHECK: .shader fragment{{.*}} writes_depth writes_coverage
// CHECK: ATEST
// CHECK: ZS_EMIT.z
// CHECK: BLEND{{.*}}.v4.f32 @r0:r1:r2:r3
// CHECK: BLEND{{.*}}.v4.s32.end @r0:r1:r2:r3
// DUAL:     BLEND
// DUAL-NOT: BLEND
// EARLY: .shader fragment{{.*}} early_fragment_tests
void main() {
  color = value + gl_FragCoord;
#ifdef DUAL
  factor = value.wzyx;
#else
  numbers = ivec2(gl_FrontFacing, gl_SampleMaskIn[0] + gl_PrimitiveID);
#endif
  gl_FragDepth = gl_FragCoord.z * 0.5;
  gl_SampleMask[0] = int(gl_FragCoord.x) % 4;
}
