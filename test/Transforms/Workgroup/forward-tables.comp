// A shared copy of a table is not made, and a table of few bytes is not loaded.
//
// RUN: nllc -stop-after=reassociate %s -o %t.nir
// RUN: grep @load_constant %t.nir | count 2
// RUN: grep @store_shared %t.nir | count 1
// RUN: grep @load_shared %t.nir | count 1
// RUN: nrun -compare=interp,valhall -seeds=3 %s
//
// By itself, the pass leaves only the array that is filled in another order.
// RUN: nopt -passes=default,forward-tables,dce %s -o %t.alone.nir
// RUN: grep 'deref_var &' %t.alone.nir | FileCheck %s --implicit-check-not='&converted' --implicit-check-not='&copied'
// RUN: nrun -engine=interp -against=%t.alone.nir %s
// CHECK: &reversed
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { uvec4 words[16]; };
const int8_t bytes[16] = {int8_t(-9), int8_t(1), int8_t(4), int8_t(1), int8_t(-5), int8_t(9),
                          int8_t(2), int8_t(6), int8_t(5), int8_t(3), int8_t(-7), int8_t(8),
                          int8_t(0), int8_t(7), int8_t(99), int8_t(-3)};
const uvec2 pairs[16] = {{2, 7}, {1, 8}, {2, 8}, {1, 8}, {2, 8}, {4, 5}, {9, 0}, {4, 5},
                         {2, 3}, {5, 3}, {6, 0}, {2, 8}, {7, 4}, {7, 1}, {3, 5}, {2, 6}};
shared float converted[16];
shared uvec2 copied[16], reversed[16];

void main() {
  uint id = gl_LocalInvocationIndex;
  converted[id] = float(bytes[id]);
  copied[id] = pairs[id];
  reversed[15 - id] = pairs[id];
  barrier();
  uvec4 at = words[id] % 16;
  words[id] = uvec4(floatBitsToUint(converted[at.x]), copied[at.y], reversed[at.z].x);
}
