// Gathers, comparisons, fetches and queries.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %S/Data/quad.vert %s
#version 460
layout(location = 0) in vec4 coord;
layout(location = 0) out vec4 color[5];
layout(location = 5) out ivec4 sizes;
layout(location = 6) out uvec4 integers;
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform usampler2D counts;
layout(binding = 4, input_attachment_index = 0) uniform subpassInput earlier;

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  color[0] = textureGatherOffset(plane, coord.xy, ivec2(1, -2), 2);
  color[1] = textureGather(shadows, coord.xyw, 0.55);
  color[2] = vec4(texture(shadows, vec4(coord.xy, 2, 0.55)), textureQueryLod(plane, coord.xy), 1);
  color[3] = texelFetch(plane, pixel / 4, 0);
  color[4] = subpassLoad(earlier);
  sizes = ivec4(textureSize(shadows, 0), textureQueryLevels(plane));
  integers = texture(counts, coord.xy);
}
