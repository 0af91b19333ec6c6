// A shader that runs for each sample reads the sample's position from the
// hardware's table, and FragCoord includes it.
// RUN: nllc %s | FileCheck %s --implicit-check-not=0x3F000000
// RUN: nllc -DPER_PIXEL %s | FileCheck %s --check-prefix=PIXEL --implicit-check-not=sample
// RUN: nrun -engine=valhall -verify-each -inputs=%S/Data/two-pixels.jsonl %S/Data/position.vert %s \
// RUN:   | FileCheck %s --check-prefix=VALUE
#version 450
layout(location = 0) out vec4 color;

// CHECK: .shader fragment "main" per_sample
// CHECK: SHADDX.u64{{.*}} sample.w0,
// CHECK: LOAD.i32
// CHECK-NOT: FADD
// PIXEL: FADD

// (0.5, 0.5, 0.5, 0.5) and (0.5, 0.5, 1.5, 0.5).
// VALUE: "0": "0000003f0000003f0000003f0000003f0000003f0000003f0000c03f0000003f"
void main() {
#ifdef PER_PIXEL
  color = gl_FragCoord.xyxy;
#else
  color = vec4(gl_SamplePosition, gl_FragCoord.xy);
#endif
}
