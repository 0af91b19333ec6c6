// RUN: nopt -passes=default -emit=spirv -o %t %s
// RUN: spirv-dis %t/comp.spv | FileCheck %s
// RUN: nopt -passes=default,unroll %s | FileCheck %s --check-prefix=ASKED

// The default passes leave the hint on a long loop to the driver.
// CHECK: OpLoopMerge {{.*}} Unroll
// ASKED-NOT: loop

#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { float values[]; };

void main() {
  [[unroll]] for (int i = 0; i < 200; ++i)
    values[i] = sin(values[i + 1]);
}
