// The level that is read obeys the sampler's filter and the image's last level.
// RUN: nrun -engine=valhall -verify-each -inputs=%S/Data/level-filters.jsonl \
// RUN:   %S/../ABI/Data/position.vert %s | FileCheck %s
#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) out ivec4 hundredths;

// Levels of detail of 0.25, 0.75, 3 and -1 read levels 0, 1, 2 and 0 with a
// nearest filter, and 0.25, 0.75, 2 and 0 with a linear one.
// CHECK:      "0": "0000000064000000c800000000000000"
// CHECK-NEXT: "0": "190000004b000000c800000000000000"
float level(float lod) {
  return textureQueryLod(image, gl_FragCoord.xy * exp2(lod) / 4).x;
}
void main() {
  hundredths = ivec4(round(100 * vec4(level(0.25), level(0.75), level(3), level(-1))));
}
