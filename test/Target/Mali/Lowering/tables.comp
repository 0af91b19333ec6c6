// RUN: nopt -passes='inline,vars-to-ssa<selects=0>,lower-explicit-io' %s -o %t.nir
// RUN: nopt -passes=pack-tables %t.nir -o %t.packed.nir
// RUN: FileCheck %s < %t.packed.nir
// RUN: nrun -against=%t.packed.nir %s
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8) in;
layout(binding = 0) writeonly buffer Out { uvec3 results[8]; };

#define FOUR(T, N) T(N), T(N + 1), T(N + 2), T(N + 3)
const uint8_t bytes[] = {FOUR(uint8_t, 1), FOUR(uint8_t, 0x11)};
const uint words[] = {FOUR(uint, 1), FOUR(uint, 9)};
const uint16_t many[] = {FOUR(uint16_t, 1), FOUR(uint16_t, 7), FOUR(uint16_t, 3),
                         FOUR(uint16_t, 9), FOUR(uint16_t, 5)};

// Tables of words, and those of more than 32 bytes, stay in memory.
// CHECK-NOT: @load_constant
// CHECK:     bcsel {{.*}}, 0x4030201, 0x14131211
// CHECK-NOT: {{ 8 %.*}} @load_constant
// CHECK:     32 {{.*}} @load_constant
// CHECK:     16 {{.*}} @load_constant
void main() {
  uint id = gl_LocalInvocationID.x;
  results[id] = uvec3(bytes[id], words[id], many[2 * id + 3]);
}
