// Loads, stores and atomics on images and texel buffers.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba8) uniform readonly image2DArray source;
layout(binding = 1, rgba16f) uniform writeonly image3D halves;
layout(binding = 2, rgba8) uniform writeonly imageCube bytes;
layout(binding = 3, r32ui) uniform uimage2D counts;
layout(binding = 4, rg32f) uniform writeonly imageBuffer pairs;
layout(binding = 5) uniform samplerBuffer table;

void main() {
  ivec2 at = ivec2(gl_LocalInvocationID);
  int index = int(gl_LocalInvocationIndex);
  vec4 texel = imageLoad(source, ivec3(at, 1)) * texelFetch(table, index);
  imageStore(halves, ivec3(at, 1), texel * imageSize(source).z);
  imageStore(bytes, ivec3(at, 4), texel);
  imageAtomicAdd(counts, at / 2, index);
  imageStore(pairs, index, texel + textureSize(table));
}
