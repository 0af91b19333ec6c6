// The pilot stores each row from the registers that it was loaded into, with a
// computed result in the gap behind a row of three.
// RUN: nllc -stop-after=regalloc %s | FileCheck %s --implicit-check-not='= copy'
// A word that the main program reads together with another is stored again,
// once its row has gone and left room for that other.
// RUN: nllc -stop-after=regalloc -DCROSSED %s | FileCheck %s --check-prefix=CROSSED --implicit-check-not='= copy'
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -verify-each -DCROSSED %s
#version 460
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 data[16]; };
layout(binding = 1) uniform Block { vec3 three; float unused; vec4 four; float lone; };

// CHECK-LABEL: function "pilot"
// CHECK-DAG: [[THREE:%[0-9]+:r[0-9]+ %[0-9]+:r[0-9]+ %[0-9]+:r[0-9]+]]] = LD_PKA.i96
// CHECK-DAG: [[FOUR:%.*]]] = LD_PKA.i128
// CHECK-DAG: [[LONE:%[0-9]+:r[0-9]+]] = FRCP
// CHECK-DAG: STORE.i128{{.*}}[[THREE]] [[LONE]]]
// CHECK-DAG: STORE.i128{{.*}}[[FOUR]]]

// CROSSED-LABEL: function "pilot"
// CROSSED: [%{{[0-9]+:r[0-9]+}} [[Y:%[0-9]+:r[0-9]+]] {{.*}}] = LD_PKA.i128
// CROSSED: STORE.i128{{.*}} [[Y]] %
// CROSSED: [[LONE:%[0-9]+:r[0-9]+]] = FRCP
// CROSSED: STORE{{.*}}[[LONE]] [[Y]]
void main() {
  precise vec4 x = data[gl_LocalInvocationIndex];
  x = min(x, four);
  x.xyz = max(x.xyz, three);
#ifdef CROSSED
  x.w = fma(x.w, four.y, 1 / lone);
#else
  x.w = max(x.w, 1 / lone);
#endif
  data[gl_LocalInvocationIndex] = x;
}
