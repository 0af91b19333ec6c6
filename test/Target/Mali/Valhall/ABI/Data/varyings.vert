#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 data;
layout(location = 17) in ivec2 numbers;
layout(location = 0) out vec3 smooth3;
layout(location = 1) noperspective out vec2 linear;
layout(location = 2) flat out i64vec3 longs;
layout(location = 4) out f16vec3 halves;
layout(location = 5) centroid out float inner;
layout(location = 6) out vec4 many[18];

void main() {
  gl_Position = position;
  smooth3 = sin(data.xyz);
  linear = data.zw;
  longs = i64vec3(numbers, gl_InstanceIndex) << (30 + gl_VertexIndex % 4);
  halves = f16vec3(fract(data.wzy));
  inner = data.x * data.y;
  for (int i = 0; i < 18; ++i)
    many[i] = cos(data * (i + 1) * 0.1);
}
