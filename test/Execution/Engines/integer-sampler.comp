// Vulkan does not filter integers, so a separate sampler that meets them is
// made a nearest one, even through a call.
//
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=3 %s
#version 460
layout(local_size_x = 1) in;
layout(binding = 0) buffer Results { uvec4 gathered, sampled; };
layout(binding = 1) uniform utexture2D table;
layout(binding = 2) uniform sampler first;
layout(binding = 3) uniform sampler second;

uvec4 read(sampler state) { return textureLod(usampler2D(table, state), vec2(0.3), 0); }

void main() {
  gathered = textureGather(usampler2D(table, first), vec2(0.3), 0);
  sampled = read(second);
}
