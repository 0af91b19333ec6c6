// The block that joins a fragment's exits runs once, whatever loops precede it.
// RUN: nllc -verify-each %s | FileCheck %s
#version 450
layout(location = 0) in vec4 middle;
layout(location = 0) out vec4 color;

// CHECK:     .runs 1000
// CHECK:     .runs 1{{$}}
// CHECK-NOT: .runs
// CHECK:     ATEST
void main() {
  if (middle.x < 0)
    discard;
  color = middle;
  for (int trip = 0; trip < 1000; ++trip)
    color.x = sin(color.x) + color.y;
}
