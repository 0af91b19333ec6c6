#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in float light;
layout(location = 0) out float shade;
layout(location = 1) out float opacity;

void main() {
  gl_Position = position;
  shade = light;
  opacity = 1.0;
}
