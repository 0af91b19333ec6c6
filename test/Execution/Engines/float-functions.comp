// Every function of GLSL.std.450 stays within the bound that it is given.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer In { vec4 values[]; };
layout(binding = 1) writeonly buffer Out { float results[]; };

uint next;
void put(float x) { results[next++] = x; }
void put(vec3 v) { put(v.x); put(v.y); put(v.z); }

void main() {
  next = gl_GlobalInvocationID.x * 64;
  vec4 v = values[gl_GlobalInvocationID.x];
  float x = v.x, y = v.y, unit = clamp(x, -0.99, 0.99), positive = abs(y) + 0.01;
  put(sin(3 * x)); put(cos(20 * x)); put(tan(unit)); put(asin(unit));
  put(acos(unit)); put(atan(9 * x)); put(atan(x, y)); put(sinh(x));
  put(cosh(x)); put(tanh(3 * x)); put(asinh(x)); put(acosh(1.5 + positive));
  put(atanh(unit)); put(exp(5 * x)); put(exp2(20 * x)); put(log(positive));
  put(log2(9 * positive)); put(pow(positive, 7 * x)); put(sqrt(positive));
  put(inversesqrt(positive)); put(x / positive); put(mod(9 * x, positive));
  put(fract(9 * x)); put(floor(9 * x)); put(ceil(9 * x)); put(trunc(9 * x));
  put(round(9 * x)); put(roundEven(9 * x)); put(sign(x)); put(step(x, y));
  put(smoothstep(-0.5, 0.5, x)); put(mix(x, y, v.z)); put(fma(x, y, v.z));
  put(ldexp(x, int(9 * y))); put(length(v)); put(distance(v.xy, v.zw));
  int exponent;
  put(frexp(x, exponent)); put(exponent);
  put(normalize(v.xyz)); put(cross(v.xyz, v.wzy)); put(reflect(v.xyz, v.yzw));
  put(refract(normalize(v.xyz), normalize(v.yzw), 0.7));
  put(determinant(mat2(v))); put(inverse(mat2(v) + mat2(20))[0][1]);
}
