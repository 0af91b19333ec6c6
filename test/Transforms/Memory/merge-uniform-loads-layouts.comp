// RUN: rm -rf %t && mkdir %t
// RUN: nopt -passes=default,merge-uniform-loads,simplify,dce -emit=spirv -o %t %s
// RUN: spirv-val --target-env vulkan1.3 --scalar-block-layout %t/comp.spv
// RUN: nrun -engine=interp -against=%t %s
// RUN: nopt %t | FileCheck %s

// Under the scalar layout, vectors and matrices straddle rows, and a row may
// hold members of other widths. The buffer may end at `last`, so its row stops
// there, and is still loaded once.
// CHECK:      vec2 "" (offset=144)
// CHECK-NEXT: }
// CHECK:      data_rows
// CHECK-NOT:  ->{{before|last}}
// CHECK:      ->guarded

#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_16bit_storage : require
layout(local_size_x = 1) in;
struct Light { vec2 place; uint kind; };
layout(binding = 0, scalar) uniform Data {
  float a;
  float16_t half0, half1;
  vec3 straddles;
  layout(row_major) mat2x3 rows;
  mat3 columns;
  Light lights[3];
  float weights[3];
  layout(offset = 144) float before;
  float last, guarded;
} data;
layout(binding = 1) buffer Out { vec4 results[7]; };

void main() {
  results[0] = vec4(data.a, data.straddles);
  results[1] = vec4(data.rows[1], data.rows[0][2]);
  results[2] = vec4(data.columns[1], data.columns[2].y);
  results[3] = vec4(data.lights[1].place, data.lights[1].kind, data.lights[2].place.x);
  results[4] = vec4(data.weights[0], data.weights[2], float(data.half1), data.columns[0].z);
  results[5].xy = vec2(data.before, data.last);
  if (results[6].x > 0.0)
    results[6].y = data.guarded;
}
