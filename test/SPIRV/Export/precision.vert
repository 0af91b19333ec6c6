// RUN: nopt -passes=default -emit=spirv -o %t %s
// RUN: spirv-val --target-env vulkan1.3 %t/vert.spv
// RUN: spirv-dis %t/vert.spv | FileCheck %s

// Names, invariance and precision survive.
// CHECK-DAG: OpMemberName %Camera 0 "scale"
// CHECK-DAG: OpDecorate %gl_Position Invariant
// CHECK-DAG: OpDecorate %shade RelaxedPrecision
// CHECK-DAG: OpDecorate %{{[0-9]+}} RelaxedPrecision
// CHECK-DAG: NoContraction
// CHECK-NOT: Fma
#version 450
layout(binding = 0) uniform Camera { vec4 scale; };
layout(location = 0) in vec4 position;
layout(location = 1) in mediump float angle;
layout(location = 0) out mediump float shade;
layout(location = 1) precise out float exact;
invariant gl_Position;

void main() {
  gl_Position = position;
  exact = position.x * scale.x + scale.y;
  shade = sin(angle);
}
