// RUN: %glslang --target-env vulkan1.2 %s -o %t.spv && %round-trip %t.spv

// Arithmetic on 8, 16 and 64 bits, and casts between all sizes.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec2 given[8]; uvec4 words[8][2]; f16vec4 halves[8]; i8vec4 bytes[8]; };

void main() {
  uint id = gl_LocalInvocationIndex;
  uint64_t wide = pack64(given[id]) + 0xfffffffful;
  u16vec4 shorts = unpack16(wide);
  i8vec4 small = unpack8(int(shorts.x) * 77777);
  bytes[id] = small.wzyx >> int8_t(id % 4);
  halves[id] = f16vec4(small) * 0.5hf;
  words[id][0] = uvec4(unpack32(wide >> id), pack32(shorts.yz), pack16(u8vec2(small.xy)));
  words[id][1] = uvec4(ivec2(small.zw), unpack8(shorts.w).y, int64_t(wide) < 0l);
  switch (int(id)) { case -1: words[id][1].x = 1; }
}
