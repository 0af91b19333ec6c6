// What is undefined, unstable or raced for is left out, and nothing else is.
// Each case writes 32 values.
//
// RUN: nrun -against=%s %s -refine=0 -DCASE=0 | FileCheck %s --check-prefix=ALL
// RUN: not nrun -against=%s %s -refine=0 -DCASE=1 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=2 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=3 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=4 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=5 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=6 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=7 | FileCheck %s --check-prefix=NONE
// RUN: not nrun -against=%s %s -refine=0 -DCASE=8 | FileCheck %s --check-prefix=NONE
// RUN: sed 's/43758.5/43858.5/' %s > %t.comp
// RUN: not nrun -against=%t.comp %s -refine=0 -DCASE=9 | FileCheck %s --check-prefix=FAR
// RUN: nrun -against=%s %s -refine=0 -DCASE=9 | FileCheck %s --check-prefix=ALL
// RUN: nrun -against=%s %s -refine=0 -DCASE=10 | FileCheck %s --check-prefix=ALL
// RUN: nrun -against=%s %s -refine=0 -DCASE=11 | FileCheck %s --check-prefix=ONE
// RUN: nrun -against=%s %s -refine=0 -DCASE=12 | FileCheck %s --check-prefix=ONE
//
// ALL: agree{{.*}} (32 values checked, 0 left out
// FAR: inconclusive: over a quarter of the values were left out
// ONE: agree{{.*}} (31 values checked, 1 left out
// NONE: inconclusive: over a quarter of the values were left out (0 values checked, 32 left out
#version 460
layout(local_size_x = 32) in;
layout(binding = 0) writeonly buffer Out { float results[32]; };
shared uint cells[32];

float afterReturn(float tie) {
  for (int i = 0; i < 2; ++i)
    if (tie < 1)
      return 2;
  return 3;
}

void main() {
  if (gl_WorkGroupID != uvec3(0))
    return;
  uint id = gl_LocalInvocationIndex;
  // One, give or take the error of a division.
  float tie = float(3 * id + 3) / float(3 * id + 3), x;
#if CASE == 0 // Simple arithmetic is exact, and a wide margin is stable.
  x = floor(id * 0.25 + 1) + (tie > 0.5 ? 1 : 2);
#elif CASE == 1 // A variable that was never written.
#elif CASE == 2 // A branch that is not taken may have been.
  x = 5;
  if (tie > 1)
    x = 7;
#elif CASE == 3
  x = afterReturn(tie);
#elif CASE == 4
  x = id / (id >> 5);
#elif CASE == 5 // Only NaNs.
  x = sqrt(-1.0 - id);
#elif CASE == 6 // A read races with another invocation's write.
  cells[id] = id;
  x = cells[id ^ 16];
#elif CASE == 7 // The same, with the write after the read.
  cells[id] = 0;
  barrier();
  x = cells[id ^ 16];
  cells[id] = 1;
#elif CASE == 8 // The order of atomics is open.
  cells[id] = 0;
  barrier();
  x = atomicAdd(cells[0], 1);
#elif CASE == 9 // A bound as large as the value checks nothing, unless both come close.
  x = fract(sin(id + 1.0) * 43758.5);
#elif CASE == 10 // Their sum is not open, and doubt ends with the branch.
  cells[id] = 0;
  barrier();
  atomicAdd(cells[0], id);
  if (tie > 1)
    x = 7;
  barrier();
  x = cells[0] + id;
#elif CASE == 11 // Doubt concerns only the lane.
  x = id;
  if (id == 9 && tie > 1)
    x = 7;
#elif CASE == 12 // The last lane reads just beyond the array.
  cells[id] = id;
  barrier();
  x = cells[id + 1];
#endif
  results[id] = x;
}
