// Two descriptors may share a buffer, so the read sees the write before it.
// RUN: echo '{"buffers": {"0.0": [1, 0]}, "aliases": {"0.1": "0.0"}}' > %t.json
// RUN: nrun -engine=interp -inputs=%t.json %s | FileCheck %s
// RUN: nrun -engine=valhall -inputs=%t.json %s | FileCheck %s
// CHECK: {"0.0": "0700000008000000", "0.1": "0700000008000000"}
//
// RUN: echo '{"aliases": {"0.1": "0.0"}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: 0.1 is an alias of 0.0, where nothing of its kind is given
// RUN: echo '{"buffers": {"0.0": [1]}, "aliases": {"0.0": "0.0"}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: 0.0 is given, and is an alias too
#version 460
layout(binding = 0) coherent buffer First { uint first[2]; };
layout(binding = 1) coherent buffer Second { uint second[2]; };

void main() {
  first[0] = 7;
  memoryBarrierBuffer();
  second[1] = second[0] + 1;
}
