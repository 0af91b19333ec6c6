// Endless loops and stray accesses are errors that say what happened.
// RUN: head -c 16 /dev/zero > %t.bin
// RUN: not nrun -buffer=0.0=%t.bin -step-limit=1000 -DENDLESS %s 2>&1 | FileCheck %s --check-prefix=STEPS
// RUN: not nrun -against=%s -step-limit=1000 -DENDLESS %s | FileCheck %s --check-prefixes=STEPS,INCONCLUSIVE
// RUN: not nrun -buffer=0.0=%t.bin %s 2>&1 | FileCheck %s --check-prefix=BEYOND
// INCONCLUSIVE-DAG: inconclusive
// STEPS-DAG: passes the limit of 1000 steps
// BEYOND: compute shader: {{.*}}store_deref reaches byte 20 of buffer 0.0, which has 16
#version 460
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint values[]; };

void main() {
#ifdef ENDLESS
  for (uint i = 0; i != 1; i += 2)
    values[0] = i;
#endif
  values[gl_LocalInvocationIndex] = 1;
}
