// RUN: %round-trip %s

// Every function of GLSL.std.450 that works on values, and matrix arithmetic.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Results { vec4 results[8][32]; uvec4 words[8][8]; };

void main() {
  uint id = gl_LocalInvocationIndex, n = 0;
  vec4 x = vec4(0.11, -0.23, 0.37, -0.41) * (1.0 + 0.125 * id), y = x.wzyx + 1.5;
  ivec4 i = ivec4(x * 1000.0), exponent;
  uvec4 u = uvec4(i) * 77777u, high, low;
  vec4 whole;
#define OUT results[id][n++]
  OUT = round(x * 9.0) + roundEven(y * 3.1) + trunc(x * 7.0) + floor(y) + ceil(x);
  OUT = abs(x) + sign(x) + fract(y) + mod(y, 0.7);
  OUT = radians(y) + degrees(x);
  OUT = sin(x) + cos(y) + tan(x);
  OUT = asin(x) + acos(x) + atan(y) + atan(x, y);
  OUT = sinh(x) + cosh(y) + tanh(x * 40.0);
  OUT = asinh(x) + acosh(y + 1.0) + atanh(x);
  OUT = pow(y, x) + exp(x) + log(y) + exp2(x) + log2(y) + sqrt(y) + inversesqrt(y);
  OUT = min(x, 0.1) + max(x, -0.3) + clamp(x, -0.3, 0.2) + clamp(y, 0.0, 1.0);
  OUT = mix(x, y, 0.3) + step(0.2, x) + smoothstep(-0.5, 0.6, x) + fma(x, y, y);
  OUT = modf(y * 3.3, whole) + whole * 10.0;
  OUT = frexp(x, exponent) + exponent + ldexp(x, i % 4 * 0 + 3);
  OUT = vec4(length(x), distance(x, y), length(x.y), dot(x, y));
  OUT = vec4(cross(x.xyz, y.xyz), 0) + normalize(y);
  OUT = faceforward(x, y, x) + reflect(x, normalize(y));
  OUT = refract(normalize(x), normalize(y), 0.3 * id);
  mat4 m = outerProduct(x, y) + mat4(2.0);
  OUT = vec4(determinant(m), determinant(mat3(m)), determinant(mat2(m)), 0);
  OUT = inverse(m) * y;
  OUT = vec4(inverse(mat3(m)) * y.xyz, (inverse(mat2(m)) * y.xy).y);
  OUT = vec4(x * mat3x4(m) * 2.0, (transpose(mat2x3(m)) * mat4x3(m))[id % 4].y);
  OUT = unpackSnorm4x8(u.x) + unpackUnorm4x8(u.y);
  OUT = vec4(unpackSnorm2x16(u.z), unpackUnorm2x16(u.w) + unpackHalf2x16(u.x & 0x3fff3fffu));
  OUT = vec4(isnan(x.x), isinf(y.x), any(lessThan(x, y - 2.0)), all(notEqual(x, y)));

  n = 0;
#define WORDS words[id][n++]
  vec4 exact = vec4(-3, 1, 2.5, 7) * 0.0625 * float(id);
  WORDS = uvec4(packSnorm4x8(exact * 0.9), packUnorm4x8(exact * 0.9), packHalf2x16(exact.xy), 0);
  WORDS = uvec4(abs(i) + sign(i) + min(i, 5) + max(i, -200) + clamp(i, -250, 150) + i / 7);
  WORDS = min(u, 99999u) + max(u, 77u) + clamp(u, 5u, 1u << 30) + u % 13u;
  WORDS = uvec4(findLSB(u) + findMSB(i) * 32 + findMSB(u) * 1024 + bitCount(u) * 32768);
  WORDS = bitfieldReverse(u) ^ bitfieldInsert(u, ~u, 3, int(id)) ^ uvec4(bitfieldExtract(i, 2, 5));
  low = uaddCarry(u, u.yzwx, high); WORDS = low ^ high ^ usubBorrow(u, u.wxyz, high) ^ high * 2;
  umulExtended(u, u.yzwx, high, low); WORDS = high ^ low;
  imulExtended(i, ivec4(u), i, exponent); WORDS = uvec4(i ^ exponent);
}
