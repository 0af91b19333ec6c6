// Addresses, widths and atomics, in every kind of memory.
// RUN: nllc %s | FileCheck %s
// RUN: nllc -mno-pilot %s | FileCheck %s --check-prefix=ALONE
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -verify-each -mno-pilot %s
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 32) in;
layout(push_constant) uniform Push { uint8_t small; uint64_t big; uint list[4]; };
layout(binding = 0, scalar) writeonly buffer Out {
  vec4 rows[32];
  vec3 triples[32];
  uint words[32][4];
  u8vec3 bytes[32];
  uint64_t longs[32];
};
layout(binding = 1) buffer Counters { uint count; int least; uint64_t total; uint own[32]; };
shared vec4 exchange[32];
const uint16_t table[20] = uint16_t[](3us, 1us, 4us, 1us, 5us, 9us, 2us, 6us, 5us, 3us,
                                      5us, 8us, 9us, 7us, 9us, 3us, 2us, 3us, 8us, 4us);

// CHECK:     .program compute
// CHECK-NOT: LEA_PKA
// CHECK-DAG: STORE.i128{{.*}}offset:0
// CHECK-DAG: BARRIER
// CHECK-DAG: LOAD.i128
// CHECK-DAG: LOAD.i16
// CHECK-DAG: LOAD.i32.force
// An atomic whose result nobody reads returns none.
// CHECK-DAG: ATOM.i32{{.*}}.aadd{{.*}}offset:0x0
// CHECK-DAG: ATOM.i32{{.*}}.asmin{{.*}}offset:0x4
// CHECK-DAG: ATOM.i64{{.*}}.aadd{{.*}}offset:0x8
// CHECK-DAG: ATOM1_RETURN.i32{{.*}}.ainc
// CHECK-DAG: ATOM_RETURN.i32{{.*}}.compare
// Twelve bytes that are aligned to four are not one store.
// CHECK-NOT: STORE.i96
// CHECK:     .program pilot

// ALONE-COUNT-2: LEA_PKA
// ALONE-NOT:     LEA_PKA
void main() {
  uint id = gl_LocalInvocationIndex;
  exchange[id] = vec4(id, small, list[id % 4], table[id % 20]);
  barrier();
  rows[id] = exchange[31 - id];
  triples[id] = vec3(id, 1, 2);
  bytes[id] = u8vec3(id, small, 7);
  longs[id] = big + id;

  uint scratch[40];
  for (uint i = 0; i <= id; ++i)
    scratch[i] = i * list[1];
  words[id][0] = scratch[id / 2];

  atomicAdd(count, id);
  atomicMin(least, -int(id));
  atomicAdd(total, big);
  words[id][1] = atomicAdd(own[id], 1);
  words[id][2] = atomicCompSwap(own[id], 5, id);
  words[id][3] = atomicExchange(own[id], 9);
}
