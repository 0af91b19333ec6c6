// Values of every size pass from the pilot to the main program, also when there
// are more than fit. The null address is never read.
//
// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: nrun -compare=interp,valhall -verify-each -seeds=3 %t.spv
// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.many.spv -DROWS=100
// RUN: nrun -compare=interp,valhall -verify-each %t.many.spv
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifndef ROWS
#define ROWS 2
#endif
layout(local_size_x = 4) in;

layout(buffer_reference) readonly buffer Word { uint value; };
layout(push_constant) uniform Push { uint8_t byte; uint16_t half_; uint pick; uint64_t wide; uvec4 rest[15]; } push;
layout(binding = 0, scalar) uniform Mixed {
  u8vec3 bytes;
  f16vec3 halves;
  i64vec3 wide;
  bool truth;
  uvec3 rows[100];
} mixed;
layout(binding = 1) uniform Several { uint value; } several[3];
layout(binding = 2) uniform usampler2D picture;
layout(binding = 3) buffer Result { uvec4 words[4][5]; } result;

void main() {
  uint id = gl_LocalInvocationIndex;
  uint8_t byte = mixed.bytes.y * push.byte + mixed.bytes.z;
  uint16_t half_ = float16BitsToUint16(max(mixed.halves.y, mixed.halves.z)) ^ push.half_;
  int64_t wide = mixed.wide.y * int64_t(push.wide) + mixed.wide.z;
  bool truth = mixed.truth != (push.pick > 7);
  result.words[id][0] = uvec4(byte + uint8_t(id), half_ + uint16_t(id), (wide + id) >> 17, truth ? id : 9);
  result.words[id][1] = uvec4(textureSize(picture, 0), texelFetch(picture, ivec2(0), 0).x, id / (push.pick | 1));

  uint guarded = 0;
  if (push.pick < 3)
    guarded = several[push.pick].value;
  uvec2 nowhere = uvec2(push.pick == 0x12345678 ? 16 : 0, 0);
  if (nowhere.x != 0)
    guarded += Word(nowhere).value;
  if (id == push.pick * 8 + 5)
    guarded += Word(nowhere).value;
  result.words[id][2] = uvec4(guarded);

  uvec4 sum = uvec4(id);
  [[unroll]] for (int i = 0; i < 15; ++i)
    sum = (sum ^ push.rest[i]) * 3;
  [[unroll]] for (int i = 0; i < ROWS; ++i)
    sum.xyz = (sum.yzx ^ mixed.rows[i]) * (mixed.rows[i].x | 1);
  result.words[id][3] = sum;
}
