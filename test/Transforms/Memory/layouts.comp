// Every kind of layout gives the same result through offsets as through derefs.
//
// RUN: glslangValidator -V --target-env vulkan1.2 %s -o %t.spv
// RUN: nopt -verify-execution -emit=none %t.spv -passes=default,initialize-shared,lower-explicit-io,forward-memory,vectorize-memory,pilot
// RUN: nrun -compare=interp,valhall -verify-each %t.spv
// RUN: nrun -compare=interp,valhall -verify-each -mno-pilot %t.spv
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_null_initializer : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;

struct Odd { uint8_t a; u16vec3 b; uvec3 c; uint64_t d; bool e; };
layout(buffer_reference, buffer_reference_align = 16, std430) buffer Node {
  uint head;
  uvec2 pair;
  uint list[4];
};
layout(push_constant) uniform Push { Node node; uint pick; u16vec2 halves[4]; } push;
layout(binding = 0, std140) uniform Padded {
  layout(row_major) mat3x2 rows[2];
  float spaced[5];
  bvec3 flags;
} padded[2];
layout(binding = 1, scalar) readonly buffer Tight { uint8_t first; Odd odd[4]; uvec3 rest[]; } tight;
layout(binding = 2, std430) buffer Result {
  layout(row_major) mat3x2 rows[4];
  Odd odd[4];
  uvec4 words[4][3];
  float many[4][300];
} result;
shared Odd staged[4];
shared uint zeroed[9] = {};

struct Entry { uint8_t small; uint big; bool truth; };
const Entry entries[] = {
  {uint8_t(1), 100, true}, {uint8_t(2), 200, false}, {uint8_t(3), 300, true}, {uint8_t(4), 400, true},
  {uint8_t(5), 500, true}, {uint8_t(6), 600, false}, {uint8_t(7), 700, true}, {uint8_t(8), 800, true},
  {uint8_t(9), 900, true}, {uint8_t(1), 110, false}, {uint8_t(2), 120, true}, {uint8_t(3), 130, true},
  {uint8_t(4), 140, true}, {uint8_t(5), 150, false}, {uint8_t(6), 160, true}, {uint8_t(7), 170, false}};
struct Plain { float scale; int bias; };
const Plain plain[] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}, {9, 10}, {11, 12}, {13, 14}, {15, 16},
                       {17, 18}, {19, 20}, {21, 22}, {23, 24}, {25, 26}, {27, 28}, {29, 30}};

void main() {
  uint id = gl_LocalInvocationIndex;
  result.rows[id] = padded[1].rows[id & 1];
  result.rows[id][id % 3][1] = padded[push.pick & 1].spaced[id + 1];
  staged[id] = tight.odd[id];
  barrier();
  result.odd[id] = staged[3 - id];

  Entry entry = entries[id * 3 + (push.pick & 3)];
  result.words[id][0] = uvec4(entry.small, entry.big, entry.truth, padded[0].flags[id % 3]);
  result.words[id][1] = uvec4(push.node.head, push.node.pair, push.node.list[id]);
  result.words[id][2] = uvec4(push.halves[id], tight.rest.length(), zeroed[id * 2 + 2]);

  float copy[300] = result.many[id];
  copy[id * 7] = plain[id * 4].scale + plain[id + 9].bias;
  result.many[id] = copy;
}
