#version 450
layout(binding = 0) uniform Lamp { float power, range, ambient; } lamp;
layout(location = 0) in float shade;
layout(location = 1) in float opacity;
layout(location = 0) out vec4 colour;

void main() {
  float gain = lamp.power / lamp.range;
  float grey = clamp(shade * gain + lamp.ambient, 0.0, 1.0);
  colour = vec4(grey, grey, grey, opacity);
}
