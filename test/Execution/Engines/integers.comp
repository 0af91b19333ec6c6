// Integer ops of every width match exactly.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 24) in;
layout(binding = 0) readonly buffer In { vec2 values[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

uint next;
void put(uint x) { results[next++] = x; }
void put(uint64_t x) { put(uint(x)); put(uint(x >> 32)); }

void main() {
  next = gl_GlobalInvocationID.x * 48;
  uvec2 bits = floatBitsToUint(values[gl_GlobalInvocationID.x]) * 0x9E3779B1u;
  uint a = bits.x, b = bits.y >> (a & 31) | 1, high, low;
  put(a / b); put(a % b); put(uint(int(a) / int(b | 2))); put(min(a, b));
  put(uint(max(int(a), int(b)))); put(uint(abs(int(a)))); put(uint(sign(int(a))));
  put(uint(bitCount(a))); put(bitfieldReverse(a)); put(uint(findLSB(a)));
  put(uint(findMSB(b))); put(uint(findMSB(int(a))));
  put(bitfieldExtract(a, int(b & 15), int(a & 15)));
  put(uint(bitfieldExtract(int(a), int(b & 15), int(a & 15))));
  put(bitfieldInsert(a, b, int(b & 15), int(a & 15)));
  put(uaddCarry(a, bits.y, high)); put(high);
  umulExtended(a, b, high, low); put(high); put(low);
  put(uint(int8_t(a) * int8_t(b) >> 2)); put(uint(uint16_t(a) / uint16_t(b)));
  put(uint(min(int16_t(a), int16_t(b))));
  uint64_t wide = pack64(bits);
  put(wide * b); put(wide >> (a & 63)); put(uint64_t(int64_t(wide) >> (b & 63)));
  put(wide / b); put(wide + (uint64_t(b) << 20)); put(uint(wide < uint64_t(a) << 32));
}
