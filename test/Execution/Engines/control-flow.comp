// Lanes part and meet again in loops, switches and calls.
// REQUIRES: lavapipe
// RUN: nrun -compare=interp,valhall,vulkan -seeds=2 %s
#version 460
layout(local_size_x = 8, local_size_y = 3) in;
layout(binding = 0) writeonly buffer Out { uint results[]; };

uint collatz(uint n, inout uint peak) {
  for (uint steps = 0; steps < 12; ++steps) {
    if (n <= 1)
      return steps;
    peak = max(peak, n);
    if (n % 2 == 0) {
      n /= 2;
      continue;
    }
    n = 3 * n + 1;
  }
  return 99;
}

void main() {
  uint id = gl_LocalInvocationIndex, peak = 0, a = id, b = 7, table[5];
  for (uint i = 0; i < 5; ++i)
    table[(i + id) % 5] = i * id;
  do {
    uint swapped = a;
    a = b;
    b = swapped + 1;
    switch (a % 4) {
    case 0: a += collatz(id, peak);
    case 1: b ^= table[a % 5]; break;
    case 2: continue;
    default: if (id == 9) return;
    }
    peak += 3;
  } while (a + b < 60);
  results[id] = a + 100 * b + 10000 * peak;
}
