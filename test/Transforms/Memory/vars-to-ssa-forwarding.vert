// An array that stays in memory for now still gives its stored values to loads at constant
// indices, until a store at a dynamic index may have come between.
//
// RUN: nopt -passes='vars-to-ssa<selects=0>' %s -o %t.nir
// RUN: FileCheck %s < %t.nir
// RUN: nrun -engine=interp -against=%t.nir %s
#version 450
layout(location = 0) in vec4 p;

// CHECK:     [[SINE:%[0-9]+]] = fsin
// CHECK:     fexp2 [[SINE]]
// CHECK:     loop
// CHECK:     [[CARRIED:%[0-9]+]] = @load_deref
// CHECK:     fcos [[CARRIED]]
void main() {
  float t[2];
  t[0] = sin(p.x);
  t[1] = exp2(t[0]);
  float sum = 0;
  for (int i = 0; i < 2; ++i) {
    sum += cos(t[1]);
    t[1 - i] = sum;
  }
  gl_Position = vec4(p.xy, 0.1 * sum + 0.5, 1);
}
