// This code is right. Each fault that is put into it must be caught.
// RUN: nrun -compare=interp,valhall -code=%s %S/Data/plain.vert %S/Data/difference.frag

// A dropped wait.
// RUN: sed '/^ *LD_VAR/s/.wait0126//' %s \
// RUN:   | not nrun -compare=interp,valhall -code=- %S/Data/plain.vert %S/Data/difference.frag 2>&1 \
// RUN:   | FileCheck %s --check-prefix=WAIT
// WAIT: fragment program: instruction 1 (FADD.f32 r0, r2, r3.neg): reads r2 without a wait for slot 0

// A last use that comes too early.
// RUN: sed '/^ *FADD/s/r2,/r2^,/' %s \
// RUN:   | not nrun -compare=interp,valhall -code=- %S/Data/plain.vert %S/Data/difference.frag 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LAST
// LAST: instruction 2 (MOV.i32 r1, r2^): reads r2 after its last use

// Swapped registers, and a wrong offset of a varying on either side.
// RUN: sed '/^ *FADD/s/r2, r3/r3, r2/' %s \
// RUN:   | not nrun -compare=interp,valhall -code=- %S/Data/plain.vert %S/Data/difference.frag \
// RUN:   | FileCheck %s --check-prefix=VALUE
// RUN: sed '/^ *LD_VAR/s/index:0x0/index:0x4/' %s \
// RUN:   | not nrun -compare=interp,valhall -code=- %S/Data/plain.vert %S/Data/difference.frag \
// RUN:   | FileCheck %s --check-prefix=VALUE
// RUN: sed '/^ *STORE.i64/s/offset:0/offset:8/' %s \
// RUN:   | not nrun -compare=interp,valhall -code=- %S/Data/plain.vert %S/Data/difference.frag \
// RUN:   | FileCheck %s --check-prefix=VALUE
// VALUE: mismatch

.shader vertex "main" varying_bytes=16
.attribute location=0 index=0
.uniform 0 system viewport_scale 0
.uniform 1 system viewport_offset 0
.uniform 2 system viewport_scale 1
.uniform 3 system viewport_offset 1

.program position registers=32 preload=r59,r60,r61
   LEA_BUF_IMM.slot1 @r4:r5, r59^, table:0xD, index:0x0
   LD_ATTR_IMM.v4.f32.slot0.wait0 @r0:r1:r2:r3, r60^, r61^, index:0x0, table:0x0
   FRCP.f32 r3, r3^
   FMA.f32 r0, r0^, r3, 0x0.neg
   FMA.f32 r1, r1^, r3, 0x0.neg
   FMA.f32 r2, r2^, r3, 0x0.neg
   FMA.f32 r0, r0^, u0.w0, u0.w1
   FMA.f32.wait1 r1, r1^, u1.w0, u1.w1
   STORE.i128.istream.slot0.end @r0:r1:r2:r3, [r4^:r5^], offset:0

.program varying registers=32 preload=r59,r60,r61
   LEA_BUF_IMM.slot0 @r4:r5, r59^, table:0xD, index:0x0
   LD_ATTR_IMM.v2.f32.slot0.wait0 @r0:r1, r60^, r61^, index:0x0, table:0x0
   STORE.i64.estream.slot0.end @r0:r1, [r4^:r5^], offset:0

.shader fragment "main"
.uniform 0 system blend_descriptors 0
.uniform 1 system blend_descriptors 1

.program fragment registers=32 preload=r60,r61
   LD_VAR_BUF_IMM.f32.slot0.v2.src_f32.center.store.wait0126 @r2:r3, r61, index:0x0
   FADD.f32 r0, r2, r3.neg
   MOV.i32 r1, r2^
   MOV.i32 r2, r3^
   MOV.i32 r3, 0x3F800000
   ATEST.wait @r60, r60^, r3, atest_datum.w0
   BLEND.slot0.v4.f32.end @r0:r1:r2:r3, u0, r60, target:0x0
   IADD_IMM.i32 r48, 0x0, #0x0
   BRANCHZI.eq.absolute 0x0, u0.w1
