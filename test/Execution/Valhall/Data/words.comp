#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Words { uint words[16]; };
void main() { words[0] = 1u; }
