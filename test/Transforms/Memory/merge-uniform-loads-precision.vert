// RUN: rm -rf %t && mkdir %t
// RUN: glslangValidator --quiet -V %s -o %t/plain.spv
// RUN: glslangValidator --quiet -V -DINVARIANT %s -o %t/invariant.spv
// RUN: nopt -passes=merge-uniform-loads,simplify,dce %t/plain.spv | FileCheck %s
// RUN: nopt -passes=merge-uniform-loads,simplify,dce %t/invariant.spv \
// RUN:   | FileCheck %s --check-prefix=INVARIANT

// A row stays relaxed if all that is read of it are relaxed floats.
// CHECK:      vec2 "" (offset=0, relaxed)
// CHECK-NEXT: vec2 "" (offset=16){{$}}
// CHECK-NEXT: uvec2 "" (offset=32){{$}}
// CHECK:      32x2 %{{.*}} = @load_deref {{.*}}relaxed

// Another shader that reads `c` but not `d` must get the same position.
// INVARIANT-NOT: data_rows

#version 450
layout(binding = 0) uniform Data {
  mediump float a, b;
  layout(offset = 16) mediump float c;
  highp float d;
  layout(offset = 32) mediump float e;
  mediump int f;
} data;
layout(location = 0) out vec2 other;
#ifdef INVARIANT
invariant gl_Position;
#endif

void main() {
  gl_Position = vec4(data.a, data.b, data.c, data.e);
  other = vec2(data.d, data.f);
}
