// RUN: nopt -passes=merge-uniform-loads,simplify,dce %s -o %t.nir
// RUN: FileCheck %s < %t.nir
// RUN: nrun -engine=interp -against=%t.nir %s
// RUN: nopt -emit=spirv -o %t %t.nir
// RUN: spirv-val --target-env vulkan1.3 %t/comp.spv

// A row ends at the last word that is used, and holds integers if any word does.
// The columns of a row-major matrix share its rows.
// CHECK:      decl_struct [[ROWS:#[0-9]+]] (block) {
// CHECK-NEXT:   vec3 "" (offset=0)
// CHECK-NEXT:   uvec4 "" (offset=16)
// CHECK-NEXT:   vec2 "" (offset=48)
// CHECK-NEXT:   vec2 "" (offset=64)
// CHECK-NEXT: }
// CHECK:      decl_var ubo struct Data data (set=0, binding=0)
// CHECK:      decl_var ubo struct [[ROWS]] data_rows (set=0, binding=0)
// CHECK-NOT:  several_rows

// What has a row to itself stays, as does a load at a dynamic index. The buffer
// may end before `guarded`, so `last` must not fetch that.
// CHECK-NOT:  ->{{a|c|colour|mode|m$|guarded}}
// CHECK:      ->alone
// CHECK:      ->table
// CHECK:      ->last
// CHECK:      ->guarded

#version 450
layout(local_size_x = 1) in;
layout(binding = 0) uniform Data {
  float a, b, c, d;
  vec3 colour;
  int mode;
  vec4 alone;
  layout(row_major) mat2 m;
  vec4 table[1];
  float last, guarded;
} data;
layout(binding = 1) uniform Several { float x, y; } several[2];
layout(binding = 2) buffer Out { vec4 results[6]; };

void main() {
  results[0] = vec4(data.a, data.c, data.colour.x, data.mode);
  results[1] = vec4(data.m[0], data.m[1]);
  results[2] = data.alone;
  results[3] = data.table[gl_LocalInvocationIndex];
  results[4] = vec4(several[1].x, several[1].y, data.last, 0.0);
  if (results[5].x > 0.0)
    results[5].y = data.guarded;
}
