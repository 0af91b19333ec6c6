// Random texels, which hide no wrong address or weight, in several formats and
// under every sampler state.
// REQUIRES: lavapipe
// RUN: %python %S/Data/sampling_inputs.py > %t.jsonl
// RUN: nrun -compare=interp,valhall,vulkan -inputs=%t.jsonl %s
#version 460
layout(local_size_x = 64) in;
layout(binding = 0) uniform sampler2DArray planes;
layout(binding = 1) uniform samplerCube cube;
layout(binding = 2) uniform sampler2DShadow depths;
layout(binding = 3) readonly buffer In { vec4 points[]; };
layout(binding = 4) writeonly buffer Out { vec4 results[][8]; };

void main() {
  uint id = gl_LocalInvocationIndex;
  vec4 p = points[id];
  results[id] = vec4[](
      textureLod(planes, p.xyz, p.w),
      textureLodOffset(planes, p.xyz, p.w, ivec2(-8, 7)),
      textureGrad(planes, p.xyz, vec2(p.w / 4, 0), vec2(0, p.z / 2)),
      textureGatherOffset(planes, p.xyz, ivec2(3, -2), 1),
      textureLod(cube, p.xyz - 0.5, p.w),
      textureGather(cube, p.xyz - 0.5, 3),
      textureGather(depths, p.xy, p.z / 2),
      vec4(textureLod(depths, vec3(p.xy, p.z / 2), p.w)));
}
