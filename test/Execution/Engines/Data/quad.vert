#version 460
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 data;
layout(location = 0) out vec4 coord;

void main() {
  gl_Position = position;
  coord = data;
}
