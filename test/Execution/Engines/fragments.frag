// Derivatives, helper lanes, discards and depth.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %S/Data/quad.vert %s
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 coord;
layout(location = 0) out vec4 slopes;
layout(location = 1) out vec4 place;
layout(location = 2) out vec2 offset;

void main() {
  if (coord.x > 0.4)
    demote;
  slopes = vec4(dFdxFine(coord.x), dFdyFine(coord.y), dFdxCoarse(coord.x), fwidth(coord.y));
  if (coord.y < -0.4)
    discard;
  place = gl_FrontFacing ? gl_FragCoord : -gl_FragCoord;
  offset = interpolateAtOffset(coord.xy, vec2(0.25, -0.375));
  gl_FragDepth = 0.5 + 0.25 * coord.x;
}
