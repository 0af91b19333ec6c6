// A loop that only waits for another invocation's store orders what follows it.
// RUN: nopt -passes=default %s | FileCheck %s
// RUN: nopt -passes=default -DCOHERENT %s | FileCheck %s
// RUN: nllc %s | FileCheck %s --check-prefix=CODE
#version 460
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) coherent buffer Data { uint ready, value, copy; };

// CHECK: loop {
// CHECK: @barrier
// CODE:  LD_PKA
// CODE:  BRANCHZ{{.*}} offset:-
void main() {
#ifdef COHERENT
  while (ready == 0) {}
#else
  while (atomicLoad(ready, gl_ScopeDevice, 0, gl_SemanticsRelaxed) == 0) {}
#endif
  memoryBarrierBuffer();
  copy = value;
}
