// A discard compares by itself. It only branches where a lane that ran on as a
// helper could do harm.
// RUN: nllc %s | FileCheck %s --implicit-check-not=BRANCHZ. --implicit-check-not=CMP
// RUN: nllc -DLOOP %s | FileCheck %s --check-prefix=LOOP
// RUN: nllc -DTABLE %s | FileCheck %s --check-prefix=LOOP
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -verify-each -DLOOP %s
// RUN: nrun -compare=interp,valhall -verify-each -DDEMOTE %s
#version 460
#extension GL_EXT_demote_to_helper_invocation : require
layout(location = 0) in vec4 value;
layout(location = 0) out vec4 color;

// CHECK: DISCARD.f32.lt{{.*}} r{{.*}}.abs, r
// LOOP:  BRANCHZ
// LOOP:  DISCARD.f32.eq{{.*}} 0x0, 0x0
void main() {
  color = value;
#ifdef DEMOTE
  if (abs(value.x) < value.y * 0.25)
    demote;
  color.x = dFdxFine(helperInvocationEXT() ? 1.0 : 0.0);
  color.y = dFdyFine(value.y) + dFdxCoarse(value.z) + fwidth(value.w);
#else
  if (abs(value.x) < value.y * 0.25)
    discard;
#endif
#ifdef TABLE
  // A discarded lane might read far outside the table.
  const float table[16] = float[](3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3);
  color.z = table[int(value.y / value.x)];
#endif
#ifdef LOOP
  // It would never end for a discarded lane.
  while (abs(value.x) < value.y * 0.25 || color.z < 2)
    color.z += 1;
#endif
}
