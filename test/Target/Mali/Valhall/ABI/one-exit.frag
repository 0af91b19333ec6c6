// Discards and early returns all lead to one ATEST, which the whole warp runs.
// RUN: nllc -verify-each %s | FileCheck %s --implicit-check-not=ATEST --implicit-check-not=.end
// RUN: nllc -verify-each -DRETURNS %s | FileCheck %s --implicit-check-not=ATEST --implicit-check-not=.end
// RUN: nrun -compare=interp,valhall -verify-each %S/Data/position.vert %s
// RUN: nrun -compare=interp,valhall -verify-each -DRETURNS %S/Data/position.vert %s
// RUN: nrun -engine=valhall -verify-each -inputs=%S/Data/two-pixels.jsonl %S/Data/position.vert %s \
// RUN:   | FileCheck %s --check-prefix=VALUE
#version 450
layout(location = 0) in vec4 middle;
layout(location = 0) out mediump vec4 color;

// CHECK: DISCARD
// CHECK: ATEST
// CHECK: ZS_EMIT
// CHECK: BLEND{{.*}}.end

// The left pixel is discarded, and the right one is (2, 0, 0, 1).
// VALUE: "0": "000000000000000000000000000000000000004000000000000000000000803f"
void main() {
  if (middle.x < 0)
    discard;
  color = vec4(middle.x, 0, 0, 1);
  gl_FragDepth = 0.25;
  while (color.x < 2) {
#ifdef RETURNS
    if (color.x > middle.y + 1) {
      color = vec4(unpackHalf2x16(floatBitsToUint(middle.y) & 0x3FFF3FFF), 1, 1);
      gl_FragDepth = 0.75;
      return;
    }
    if (color.x > middle.y + 0.75)
      discard;
#endif
    color.x += 0.5;
  }
}
