// RUN: %glslang -g %s -o %t.spv && nopt %t.spv | FileCheck %s
// RUN: %glslang -gVS %s -o %t.spv && nllc -annotate %t.spv | FileCheck %s --check-prefix=TEXT

// OpLine and NonSemantic debug information both give lines and source text.
#version 450
layout(location = 0) in float x;
layout(location = 0) out float y;
void main() {
  // CHECK: fsin {{.*}}[[@LINE+2]]
  // TEXT:  y = sin(x){{;}}
  y = sin(x);
}
