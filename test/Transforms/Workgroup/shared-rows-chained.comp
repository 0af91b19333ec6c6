// One padded array gives a term that cancels in the index of another.
//
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint words[8]; };
shared uint rows[8 * 5];
shared uint shifts[8 * 5];

void main() {
  uint id = gl_LocalInvocationID.x;
  rows[id * 5 + 1] = words[id];
  shifts[(id ^ 1) * 5 + 3] = id;
  barrier();
  uint shift = shifts[(id ^ 7) * 5 + 3];
  words[id] = rows[((id ^ 2) + shift) * 5 + 1 - shift * 5];
}
