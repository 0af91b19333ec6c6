// Variables keep their values through 64 nested branches that each may return,
// and through a switch whose cases mostly leave them alone.
//
// RUN: glslangValidator -V %s -o %t.spv
// RUN: nopt -passes=vars-to-ssa %t.spv -o %t.nir
// RUN: not grep 'decl_var local' %t.nir
// RUN: nrun -against=%t.nir %t.spv
#version 450
layout(local_size_x = 128) in;
layout(binding = 0) buffer Result { uvec2 pairs[128]; };

#define OPEN if (id > depth++) { x = x * 3 + depth;
#define CLOSE y += x; } else { pairs[id] = uvec2(x, y); return; }
#define EIGHT(A) A A A A A A A A

void main() {
  uint id = gl_LocalInvocationIndex, depth = 0, x = 1, y = 2;
  EIGHT(EIGHT(OPEN))
  switch (id % 8) {
  case 0: break;
  case 1: x = 5; break;
  case 2: y = 6;
  case 3: break;
  case 4: x = y; break;
  case 5: break;
  }
  EIGHT(EIGHT(CLOSE))
  pairs[id] = uvec2(x, y);
}
