// Blocks in each layout, an array of descriptors, and device addresses.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
struct Item { vec3 direction; float16_t weight; mat2x3 turn; };
layout(buffer_reference, std430) readonly buffer Far { vec2 pairs[]; };
layout(push_constant) uniform Push { Far far; float scale[4]; };
layout(binding = 0, std140, row_major) uniform Fixed { Item items[4]; };
layout(binding = 1, scalar) readonly buffer Tight { Item items[]; } tight[2];
layout(binding = 2, std430) writeonly buffer Out { Item copies[]; };

void main() {
  uint id = gl_GlobalInvocationID.x;
  copies[3 * id] = items[id % 4];
  copies[3 * id + 1] = tight[1].items[id];
  copies[3 * id + 2].direction = vec3(far.pairs[id] * scale[id % 4], tight[0].items.length());
}
