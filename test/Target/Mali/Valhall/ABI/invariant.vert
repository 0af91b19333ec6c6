// An invariant position is fused, whoever else reads its products.
// RUN: nllc %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 0) out float product;
invariant gl_Position;

// CHECK:     .program position
// CHECK-NOT: FADD.f32
// CHECK:     .program varying
void main() {
  product = b.x * b.y;
  gl_Position = vec4(a.x + b.x * b.y, a.yzw);
}
