#version 450

#ifndef AMBIENT
#define AMBIENT 0.1
#endif

layout(set = 0, binding = 1) uniform sampler2D base_map;
layout(set = 0, binding = 2) uniform sampler2D detail_map;

layout(location = 0) in vec3 view_normal;
layout(location = 1) in vec3 to_light;
layout(location = 2) in vec2 base_uv;
layout(location = 3) in vec2 detail_uv;
layout(location = 4) in vec4 tint;

layout(location = 0) out vec4 colour;

void main() {
  vec4 albedo = texture(base_map, base_uv) * texture(detail_map, detail_uv);
  float diffuse = max(dot(normalize(view_normal), normalize(to_light)), 0.0);
  colour = tint * vec4(albedo.rgb * (diffuse + AMBIENT), albedo.a);
}
