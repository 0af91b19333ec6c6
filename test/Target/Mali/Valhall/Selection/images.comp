// Storage images and texel buffers.
// RUN: nllc %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
layout(local_size_x = 2, local_size_y = 2) in;
layout(binding = 0, rgba8) uniform readonly image2DArray source;
layout(binding = 1, rgba32f) uniform writeonly image2D plane;
layout(binding = 2, rgba32i) uniform writeonly iimage3D volume;
layout(binding = 3, r32ui) uniform uimage1D counts;
layout(binding = 4, r32f) uniform imageBuffer texels;
layout(binding = 5, rgba32f) uniform writeonly imageCube cube;

// CHECK-DAG: LD_TEX_IMM.v4.f32
// CHECK-DAG: ST_CVT{{.*}}.v4.auto
// CHECK-DAG: ST_CVT{{.*}}.v4.auto
// CHECK-DAG: ATOM.i32{{.*}}.aumax
// CHECK-DAG: LEA_BUF
// CHECK-DAG: LD_CVT
void main() {
  ivec2 at = ivec2(gl_LocalInvocationID.xy);
  int index = int(gl_LocalInvocationIndex);
  if (gl_WorkGroupID != uvec3(0))
    return;
  imageStore(plane, at, imageLoad(source, ivec3(at, 1)));
  imageStore(volume, ivec3(at, 1), ivec4(imageSize(source), -index));
  imageStore(cube, ivec3(at, index), vec4(imageSize(cube), imageSize(texels), 1));
  imageAtomicMax(counts, at.x, uint(index) << 28);
  imageStore(texels, index, imageLoad(texels, index) + 1);

  // These lie outside, although their low 16 bits do not.
  imageStore(plane, at + ivec2(0, 65536), vec4(7));
  imageStore(volume, ivec3(at, 65537), ivec4(7));
}
