#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 middle;
layout(location = 1) centroid out vec4 covered;
layout(location = 2) out vec4 other;
void main() {
  gl_Position = middle = position;
  covered = position * position.x;
  other = position * position.y;
}
