#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 v;
void main() { gl_Position = position; v = position; }
