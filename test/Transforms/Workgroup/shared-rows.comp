// Rows of shared arrays are laid out so that one access moves four words.
//
// RUN: nllc -stop-after=vectorize-memory %s | FileCheck %s
// RUN: nrun -compare=interp,valhall %s
//
// RUN: nopt -passes=default,unpad-shared %s -o %t.nir
// RUN: FileCheck %s --check-prefix=ALONE --implicit-check-not='uint[32] full' < %t.nir
// RUN: nrun -engine=interp -against=%t.nir %s
// ALONE: decl_var shared uint[32] padded
// ALONE: decl_var shared uint[32] nested
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uvec4 rows[8]; };
struct Record { uint list[4]; uint tag; };
shared uint padded[8 * 5];
shared uint nested[8][5];
shared Record records[8];
shared uint full[8 * 5];

#define COPY(place, value) for (uint k = 0; k < 4; ++k) place = value[k]
#define SUM(place) for (uint k = 0; k < 4; ++k) sum[k] += place

// The first three shrink to 128 bytes, and `full` needs its fifth column.
// CHECK:         shared_size=544
// CHECK-COUNT-3: @store_shared ({{.*}}.xyzw)
// CHECK-COUNT-5: @store_shared {{.*}}align_mul=4)
// CHECK-COUNT-3: 32x4 {{.*}} @load_shared
void main() {
  uint id = gl_LocalInvocationID.x, row = id ^ 1, other = id ^ 7;
  uvec4 own = rows[id], sum = uvec4(0);
  COPY(padded[row * 5 + k], own);
  COPY(nested[row][k], own);
  COPY(records[row].list[k], own);
  COPY(full[row * 5 + k], own);
  full[row * 5 + 4] = id;
  barrier();
  SUM(padded[other * 5 + k]);
  SUM(nested[other][k]);
  SUM(records[other].list[k]);
  rows[id] = sum + full[own.x % 40];
}
