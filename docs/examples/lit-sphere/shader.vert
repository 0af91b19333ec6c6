#version 450

layout(set = 0, binding = 0) uniform Scene {
  mat4 projection;
  mat4 view;
  mat4 model;
  vec3 light_position;
} scene;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 view_normal;
layout(location = 1) out vec3 to_light;
layout(location = 2) out vec2 base_uv;
layout(location = 3) out vec2 detail_uv;  // The same as base_uv.
layout(location = 4) out vec4 tint;       // A constant.
layout(location = 5) out float fog_depth; // Never read.

void main() {
  vec4 view_position = scene.view * scene.model * vec4(position, 1.0);
  view_normal = mat3(scene.view * scene.model) * normal;
  to_light = scene.light_position - view_position.xyz;
  base_uv = uv;
  detail_uv = uv;
  tint = vec4(1.0, 0.9, 0.8, 1.0);
  fog_depth = -view_position.z;
  gl_Position = scene.projection * view_position;
}
