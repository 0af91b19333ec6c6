// Each shape of texture, with each way of choosing a level.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %S/Data/quad.vert %s
#version 460
layout(location = 0) in vec4 coord;
layout(location = 0) out vec4 color[8];
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform texture1DArray lines;
layout(binding = 4) uniform sampler state;

void main() {
  color[0] = texture(plane, coord.xy);
  color[1] = textureOffset(plane, coord.xy / 4, ivec2(-3, 2), 1.25);
  color[2] = textureLod(plane, coord.yx, 2 * coord.z);
  color[3] = textureGrad(plane, coord.xy, vec2(0.15, 0), vec2(0.01, 0.04));
  color[4] = textureProj(plane, coord.xyw);
  color[5] = textureLod(cubes, vec4(coord.xyz, 1), 0) + texture(cubes, coord.zxyw);
  color[6] = texture(volume, coord.xyz);
  color[7] = texture(sampler1DArray(lines, state), coord.xw);
}
