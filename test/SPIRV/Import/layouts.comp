// RUN: %round-trip %s
// RUN: %glslang --target-env vulkan1.2 %s -o %t.spv && %round-trip %t.spv
// RUN: nopt %s | FileCheck %s

// Composites of every size and layout, copied whole and indexed dynamically.
#version 450
layout(local_size_x = 4) in;
struct Item { vec3 a; mat2x3 m; float list[3]; };
layout(binding = 0, std140, row_major) uniform Source { Item items[4]; mat3x4 wide; };
layout(binding = 1, std430) buffer Target { Item copies[4]; vec4 sums[4]; uint count; float rest[]; };
layout(binding = 2, std430) readonly buffer Big { vec4 big[20]; };

// CHECK-DAG: decl_var constant float[4] {{.*}} = {1.0, 2.0, 4.0, 8.0}
// CHECK-DAG: @load_deref {{.*}}reorderable
const float table[4] = float[](1, 2, 4, 8);

vec4[20] reversed(vec4 list[20]) {
  vec4 result[20];
  for (int i = 0; i < 20; ++i) result[i] = list[19 - i];
  list[0] = vec4(0);
  return result;
}

void main() {
  uint id = gl_LocalInvocationIndex;
  Item item = items[id];
  item.m[id % 2][id % 3] = table[id];
  item.a[id % 3] = wide[id % 3][id];
  copies[id] = item;
  vec4 original[20] = big;
  sums[id] = reversed(original)[id] + original[0] + big[id] + wide[id % 3];
  if (id == 0) count = uint(rest.length() >= 0);
}
