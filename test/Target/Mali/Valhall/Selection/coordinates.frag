// A cube takes a direction of any length, and a fetch takes small offsets.
// RUN: nllc %s | FileCheck %s --implicit-check-not=FRSQ
// RUN: nllc -DPRECISE=precise %s | grep FRSQ
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
#ifndef PRECISE
#define PRECISE
#endif
layout(binding = 0) uniform samplerCube sky;
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec3 direction;
layout(location = 0) out vec4 color[2];

// CHECK:      TEX_FETCH{{.*}}, [[AT:@r[0-9]+:r[0-9]+]],
// CHECK:      TEX_FETCH{{.*}}, [[AT]],
void main() {
  PRECISE vec3 unit = direction * inversesqrt(dot(direction, direction));
  color[0] = textureLod(sky, unit, 0);
  ivec2 at = ivec2(gl_FragCoord.xy) & 1;
  color[1] = texelFetch(picture, at + ivec2(1, 0), 0) + texelFetch(picture, at + ivec2(0, 2), 0);
}
