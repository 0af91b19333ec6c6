#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { color = texture(image, v.xy); }
