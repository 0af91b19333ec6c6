// RUN: %glslang --target-env vulkan1.2 %s -o %t.spv && %round-trip %t.spv
// RUN: nopt %t.spv | FileCheck %s

// The Vulkan memory model: an ordering atomic gets barriers around it.
#version 450
#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 16) in;
layout(binding = 0) coherent buffer Results { uint total; int least; uint results[16]; };
layout(binding = 1, r32ui) uniform uimage2D counts;
shared uint parts[16];

void main() {
  uint id = gl_LocalInvocationIndex;
  // CHECK:      @barrier () {{.*}}semantics=release
  // CHECK:      @store_deref {{.*}}atomic
  // CHECK:      @barrier () (execution_scope=workgroup
  // CHECK:      @load_deref {{.*}}atomic
  // CHECK-NEXT: @barrier () {{.*}}semantics=acquire
  atomicStore(parts[id], id * 3, gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsRelease);
  barrier();
  uint other = atomicLoad(parts[15 - id], gl_ScopeWorkgroup, gl_StorageSemanticsShared, gl_SemanticsAcquire);
  atomicAdd(total, other);
  atomicMin(least, int(id) - 5);
  results[id] = id & 1;
  atomicCompSwap(results[id], 1, other);
  imageAtomicMax(counts, ivec2(id & 1, 0), other);
}
