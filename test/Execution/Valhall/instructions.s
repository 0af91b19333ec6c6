// The values of instruction forms that Mesa's code does not check. Each case
// leaves four words in r0-r3.
// RUN: %python %utils/run_cases.py %s sh %S/Data/show-registers.sh | FileCheck %s

// 1 + 2^-24 and -1 - 2^-24 lie halfway between two floats.
// CHECK: 3f800000 3f800001 bf800001 80000000
IADD_IMM.i32 r4, 0x0, #0x33800000
FADD.f32 r0, 0x3F800000, r4
FADD.f32.rtp r1, 0x3F800000, r4
FADD.f32.rtn r2, 0x3F800000.neg, r4.neg
FADD.f32.rtn r3, r4, r4.neg

// (1 + 2^-23)^2 - 1 needs the unrounded product. A half destination converts,
// and a half source widens.
// CHECK-NEXT: 34800000 42480000 7bff7c00 3fc00000
IADD_IMM.i32 r4, 0x0, #0x3F800001
FMA.f32.rtz r0, r4, r4, 0x3F800000.neg
MOV.i32 r1, 0x0
FADD.f32 r1.h1, 0x40490FDB, 0x0.neg
IADD_IMM.i32 r5, 0x0, #0x47800000
FADD.f32 r2.h0, r5, 0x0.neg
FADD.f32.rtz r2.h1, r5, 0x0.neg
FADD.f32 r3, 0x38000000.h1, 0x3C000000.h1

// A number beats a NaN, -0 is below +0, and conversions saturate.
// CHECK-NEXT: 3f800000 80000000 00000000 7fffffff
FMAX.f32 r0, 0x7FFFFFFF, 0x3F800000
FMIN.f32 r1, 0x0, 0x0.neg
F32_TO_U32 r2, 0x7FFFFFFF
F32_TO_S32 r3, 0x70605030

// Widening extends as the opcode's type says.
// CHECK-NEXT: 000000fe fffffffe fffafffc 0000fafc
IADD.u32 r0, 0x0, 0xFAFCFDFE.b0
IADD.s32 r1, 0x0, 0xFAFCFDFE.b0
IADD.v2s16 r2, 0x0, 0xFAFCFDFE.b23
IADD.u32 r3, 0x0, 0xFAFCFDFE.h1

// Carries stay within an element.
// CHECK-NEXT: fafdfdff fbfdfe00 ffffffff 7f7f7f7f
MOV.i32 r4, 0xFAFCFDFE
IADD_IMM.v2i16 r0, r4, #0x10001
IADD_IMM.v4i8 r1, r4, #0x1010102
IADD.v4u8.saturate r2, r4, r4
IADD.v4s8.saturate r3, 0x70605030.b3333, 0x70605030

// 64 bits: a signed and an unsigned index, times four.
// CHECK-NEXT: fffffffc ffffffff fffffffc 00000003
MOV.i32 r4, 0x0
MOV.i32 r5, 0x0
SHADDX.s64 [r0:r1], [r4:r5], 0xFFFFFFFF.w0, shift:0x2
SHADDX.u64 [r2:r3], [r4:r5], 0xFFFFFFFF.w0, shift:0x2

// CHECK-NEXT: 00000001 fffffffe e0000000 ffffffff
IMULD.u64 [r0:r1], 0xFFFFFFFF.w0, 0xFFFFFFFF.w0
MOV.i32 r4, 0x0
MOV.i32 r5, 0x0
ARSHIFT_OR.i64 [r2:r3], [r0:r1], 0x7060504.b00, [r4:r5]

// Shift amounts wrap; the logic and the comparisons take their third source.
// CHECK-NEXT: 80000000 bebf3f7f 00000000 3f800000
LSHIFT_AND.i32 r0, 0xFFFFFFFF, 0xFFFFFFFF.b00, 0xFFFFFFFF
MOV.i32 r4, 0xFAFCFDFE
RSHIFT_XOR.i32.not_result r1, r4, 0x3020100.b22, 0x7FFFFFFF
ICMP_AND.s32.lt.m1 r2, r4, 0x0, 0x0
FCMP_OR.f32.lt.f1 r3, r4.abs, 0x0, r4

// The 64-bit 0x1_00000000 is above 0x0_FFFFFFFF; equal high words defer.
// CHECK-NEXT: ffffffff 00000000 3f800000 00000000
ICMP_MULTI.u32.gt.u1 r4, 0x0, 0xFFFFFFFF, 0x0
ICMP_MULTI.u32.gt.m1 r0, 0x1000000.b3, 0x0, r4
ICMP_MULTI.u32.gt.m1 r1, 0x0, 0x0, r4
MOV.i32 r5, 0x7FFFFFFF
CSEL.f32.ne r2, r5, r5, 0x3F800000, 0x0
CSEL.f32.ge r3, r5, r5, 0x3F800000, 0x0

// Narrow loads fill the lane that they name, and keep the rest.
// CHECK-NEXT: fffffffd 0000fafc 0000fe00 fafc0000
MOV.i32 r4, 0xFAFCFDFE
STORE.i32.slot0.wait0 @r4, thread_local_pointer.w0, offset:0
LOAD.i8.w0.slot0 @r0, thread_local_pointer.w0, offset:1
LOAD.i16.w0.unsigned.slot0 @r1, thread_local_pointer.w0, offset:2
MOV.i32 r2, 0x0
MOV.i32 r3, 0x0
LOAD.i8.b1.unsigned.slot0 @r2, thread_local_pointer.w0, offset:0
LOAD.i16.h1.unsigned.slot0.wait0 @r3, thread_local_pointer.w0, offset:2

// The expansions of log2(0), log2(-1), 2^-140 and 2^200.
// CHECK-NEXT: ff800000 00000001 00000200 7f800000
FLOGD.f32 r4, 0x0
FADD_LSCALE.f32 r5, 0x3F800000.neg, 0x0
FMA.f32 r0, r4, r5, 0x0
FLOGD.f32 r4, 0x3F800000.neg
FCMP_OR.f32.ne.i1 r1, r4, r4, 0x0
IADD_IMM.i32 r4, 0x0, #0xCF0C0000
F32_TO_S32 r5, r4
FEXP.f32 r2, r5, r4
IADD_IMM.i32 r4, 0x0, #0x4F480000
F32_TO_S32 r5, r4
FEXP.f32 r3, r5, r4
