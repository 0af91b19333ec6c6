// RUN: %python %utils/run_cases.py %s nmc -assemble -o %t | FileCheck %s

// CHECK: ok
FMA.f32 r0, u0.w0, u0.w1, r2
FMA.f32 r0, u0.w0, u0.w0.neg, 0x0.neg
FADD.f32 r0, u40.w1, 0x3F800000
SHADDX.u64 [r0:r1], u1, [r2:r3].w0, shift:0x2
LD_PKA.i32.slot0 @r0, u1.w0, u7.w1
ST_CVT.slot0.v4.f32 @r0:r1:r2:r3, u1, u2.w0, offset:0x0
ST_CVT.slot0.v4.f32 @r0:r1:r2:r3, u1, 0x0, offset:0x0

// CHECK-NEXT: must lie in one page
LD_PKA.i32.slot0 @r0, u1.w0, u32.w0

// CHECK-NEXT: must lie in one page
IADD.u32 r0, u0.w0, lane_id.w0

// CHECK-NEXT: must lie in one 64-bit slot
FADD.f32 r0, u0.w1, u1.w0

// CHECK-NEXT: must lie in one 64-bit slot
ATEST @r60, r60, u0.w0, atest_datum.w0

// CHECK-NEXT: at most two different words
FMA.f32 r0, u0.w0, u0.w1, 0x0

// CHECK-NEXT: at most two different words
SHADDX.u64 [r0:r1], u1, 0x0.w0, shift:0x0

// CHECK-NEXT: three words, of two slots, of which one is special
LD_TEX.v4.f32.slot0 @r0:r1:r2:r3, u0.w0, u1.w0, u2.w0

// CHECK-NEXT: of which one is special
LD_PKA.i32.slot0 @r0, thread_local_pointer.w0, workgroup_local_pointer.w0

// CHECK-NEXT: a message cannot read warp_id or a special value of page 3
LD_PKA.i32.slot0 @r0, lane_id.w0, 0x0

// CHECK-NEXT: a message cannot read warp_id
LD_PKA.i32.slot0 @r0, warp_id.w0, 0x0
