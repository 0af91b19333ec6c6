// RUN: %glslang --target-env vulkan1.1 %s -o %t.literal.spv
// RUN: spirv-dis %t.literal.spv | sed "/ClusteredReduce/s/%%uint_2$/%%cluster/" | spirv-as --target-env vulkan1.1 -o %t.spv -
// RUN: nopt %t.spv | FileCheck %s --check-prefix=ANY
// RUN: %round-trip -spec=0=32 -spec=1=4 %t.spv
// RUN: not nllc -spec=0=2 %t.spv 2>&1 | FileCheck %s

// A cluster's size can stay symbolic. A length that is specialized to 0 is refused.
// ANY: cluster_size=128
// CHECK: OpTypeArray: the specialization constants give the array a length outside 1 to 2^31 - 1
#version 450
#extension GL_KHR_shader_subgroup_clustered : require
layout(local_size_x = 8) in;
layout(constant_id = 0) const uint bytes = 4;
layout(constant_id = 1) const uint cluster = 2;
layout(binding = 0) buffer Results { uint results[8]; };
shared uint words[bytes / 4];

void main() {
  uint id = gl_LocalInvocationIndex;
  words[id] = subgroupClusteredAdd(id * id, 2);
  barrier();
  results[id] = words[7 - id];
}
