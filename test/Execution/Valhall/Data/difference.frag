#version 450
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 color;
void main() { color = vec4(v.x - v.y, v.x, v.y, 1); }
