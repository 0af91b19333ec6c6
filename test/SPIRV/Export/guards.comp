// RUN: %glslang %s -o %t.spv && %round-trip %t.spv
// RUN: nopt -passes=default -emit=spirv -o %t %t.spv
// RUN: spirv-dis %t/comp.spv | FileCheck %s
// RUN: nllc %t.spv | FileCheck %s --check-prefix=MACHINE

// Division by zero and conversion out of range are undefined behaviour, so each
// stays in its branch. Robust access may zero all of a load that is partly out
// of range, so each member keeps a load of its own.
// CHECK-NOT: OpTypeVector %float
// CHECK:     OpBranchConditional
// CHECK-NOT: OpBranch
// CHECK:     OpSDiv
// CHECK:     OpBranchConditional
// CHECK-NOT: OpBranch
// CHECK:     OpUMod
// CHECK:     OpBranchConditional
// CHECK-NOT: OpBranch
// CHECK:     OpConvertFToU

// Our own code needs no such care.
// MACHINE-NOT: BRANCH
// MACHINE:     F32_TO_U32
// MACHINE-NOT: BRANCH
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { int x, d; uint e; float f; uint results[3]; float copies[2]; };
layout(binding = 1) uniform Row { float a, b, c; };

void main() {
  int n = x, divisor = d, quotient = 7;
  uint modulus = e, rest = 0, whole = 7;
  float number = f;
  if (divisor > 0)
    quotient = n / divisor;
  results[0] = quotient;
  if (modulus > 0)
    rest = uint(n) % modulus;
  results[1] = rest;
  if (number >= 0.0 && number < 100.0)
    whole = uint(number);
  results[2] = whole;
  copies[0] = a;
  copies[1] = c;
}
