// Spills go before private arrays that would put them out of an offset's reach.
// RUN: nllc -verify-each -max-regs=16 %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -max-regs=16 -refine=0 %s
// RUN: nrun -compare=interp,valhall -max-regs=16 -regalloc=baseline -refine=0 %s
// RUN: nllc -max-regs=17 -regalloc=baseline %s | awk -F private_offset= 'NF > 1 { exit $2 %% 16 }'
// RUN: nllc -max-regs=18 -regalloc=baseline %s | awk -F private_offset= 'NF > 1 { exit $2 %% 16 }'
// CHECK: .program compute {{.*}} private_bytes=36000 private_offset={{[1-9][0-9]*}} {{.*}}spills=

#version 450
layout(binding = 0) buffer Data { uint values[64]; };
void main() {
  uint table[9000], held[24];
  for (int i = 0; i < 24; i++) held[i] = values[i] * (i + 3);
  for (uint i = 0; i < 9000; i++) table[i] = i * 7;
  for (uint trip = 0; trip < 3 + (values[63] & 1); trip++)
    for (int i = 0; i < 24; i++)
      held[i] += table[held[(i + 1) % 24] % 9000];
  for (int i = 0; i < 24; i++) values[i] = held[i];
  values[24] = table[0] + table[4095] + table[4096] + table[8191] + table[8999];
}
