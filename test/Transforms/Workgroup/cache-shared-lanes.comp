// Within a subgroup, a reduction goes through registers.
//
// RUN: glslangValidator -V %s -o %t.16.spv -DSIZE=16
// RUN: nllc %t.16.spv | FileCheck %s --check-prefix=ONE --implicit-check-not=workgroup_local
// ONE-COUNT-5: CLPER
//
// With four subgroups, two steps use memory. One store and one barrier stand for
// those of the other four.
// RUN: glslangValidator -V %s -o %t.64.spv -DSIZE=64
// RUN: nllc -stop-after=forward-memory %t.64.spv -o %t.nir
// RUN: grep @load_shared %t.nir | count 3
// RUN: grep @store_shared %t.nir | count 3
// RUN: grep @barrier %t.nir | count 4
// RUN: nrun -compare=interp,valhall %t.16.spv
// RUN: nrun -compare=interp,valhall %t.64.spv
//
// A sum is stored once, after the loop that gathers it.
// RUN: glslangValidator -V %s -o %t.loop.spv -DSIZE=64 -DLOOP
// RUN: nllc -stop-after=forward-memory %t.loop.spv | FileCheck %s --check-prefix=LOOP
// RUN: nrun -compare=interp,valhall %t.loop.spv
// LOOP-NOT:  @store_shared
// LOOP:      break
// LOOP-NOT:  @store_shared
// LOOP:      {{^    }}}
// LOOP:      @store_shared
// LOOP-NEXT: @barrier
//
// A lane that has returned cannot be read.
// RUN: glslangValidator -V %s -o %t.return.spv -DSIZE=16 -DRETURN
// RUN: nllc %t.return.spv | not grep CLPER
#version 450
layout(local_size_x = SIZE) in;
layout(binding = 0) buffer Data { uint words[SIZE]; };
shared uint sums[SIZE];

void main() {
  uint id = gl_LocalInvocationID.x;
  sums[id] = words[id];
#ifdef LOOP
  for (uint i = 0; i != words[id] % 8; ++i)
    sums[id] += words[id] >> i;
#endif
#ifdef RETURN
  if (words[id] == 0)
    return;
#endif
  barrier();
  for (uint half_ = SIZE / 2; half_ != 0; half_ /= 2) {
    if (id < half_)
      sums[id] += sums[id + half_];
    barrier();
  }
  words[id] = sums[0];
}
