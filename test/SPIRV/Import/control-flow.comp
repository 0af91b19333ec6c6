// RUN: %round-trip %s
// RUN: %glslang %s -o %t.spv && spirv-opt -O %t.spv -o %t.opt.spv
// RUN: %round-trip %t.opt.spv
// RUN: nrun -against=%t.opt.spv %s

// Fall-through, continue and return from within switches and loops, as glslang
// writes them and as spirv-opt rewrites them.
#version 450
layout(local_size_x = 32) in;
layout(binding = 0) buffer Results { uint results[32][4]; };

uint calls = 0;

uint fallThrough(uint x) {
  uint sum = 0;
  switch (x % 8) {
  case 5: sum += 1;
  case 1: sum += 2;
  default: sum += 4;
  case 3: sum += 8; if (x > 16) break; sum += 16; break;
  case 0:
  case 7: sum += 32;
  case 6: return sum + 64;
  }
  return sum;
}

uint search(uint x, inout uint steps) {
  ++calls;
  for (uint i = 0; i < 6; ++i) {
    for (uint j = i; j < 6; ++j) {
      ++steps;
      if (i * j == x) return i * 10 + j;
      switch ((x + j) % 4) {
      case 0: continue;
      case 1: if (steps > 17) return 99; break;
      default: steps += 2;
      }
      if (j > i + 3) break;
    }
    if ((x & 1) == 0) continue;
    steps += 3;
  }
  return 0;
}

void main() {
  uint id = gl_LocalInvocationIndex, steps = 0, a = id, b = 1;
  results[id][0] = fallThrough(id);
  do {
    uint swapped = a; a = b; b = swapped + search(id, steps);
  } while (calls < id % 4 && search(a, steps) != 99);
  results[id][1] = a * 1000 + b;
  if (id == 9) return;
  results[id][2] = steps;
  results[id][3] = calls;
}
