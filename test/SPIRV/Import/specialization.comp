// RUN: %round-trip %s
// RUN: %round-trip -spec=0=6 -spec=1=0.25 -spec=2=false -spec=3=4 %s
// RUN: nopt -passes=default -emit=spirv -spec=2=true -o %t %s
// RUN: spirv-dis %t/comp.spv | FileCheck %s --implicit-check-not='SpecId 2'

// Constants that are not set stay specializable, with the sizes that they give.
// CHECK-DAG: OpDecorate %count SpecId 0
// CHECK-DAG: OpDecorate %scale SpecId 1
// CHECK-DAG: OpDecorate {{.*}} SpecId 3
// CHECK-DAG: OpDecorate {{.*}} BuiltIn WorkgroupSize
// CHECK-DAG: %[[LENGTH:[0-9]+]] = OpSpecConstantOp %uint IMul
// CHECK-DAG: OpTypeArray %float %[[LENGTH]]
#version 450
layout(local_size_x_id = 3) in;
layout(constant_id = 0) const int count = 2;
layout(constant_id = 1) const float scale = 3.0;
layout(constant_id = 2) const bool negate = true;
const int doubled = count * 2;
const ivec2 pair = ivec2(doubled, 7).yx;
layout(binding = 0) buffer Results { float results[8]; };

float term(int i) { return (negate ? -scale : scale) * (i + pair.y); }

void main() {
  float terms[doubled];
  for (int i = 0; i < doubled; ++i) terms[i] = term(i);
  results[gl_LocalInvocationIndex] = terms[(gl_LocalInvocationIndex + 11) % doubled] + gl_WorkGroupSize.x;
}
