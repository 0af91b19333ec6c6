// RUN: %python %utils/run_cases.py %s nmc -report=jsonl | FileCheck %s
// RUN: %python %utils/run_cases.py %s nmc -report=jsonl -mcpu=g57 \
// RUN:   | FileCheck %s --check-prefix=G57
// RUN: not nmc -report=jsonl -mcpu=g6100 %s 2>&1 | FileCheck %s --check-prefix=CPU
// CPU: unknown CPU 'g6100'; did you mean 'g610'?

// A 64-bit result counts twice, and a 16-bit varying half.
// CHECK: {"pipeline": "-", "executables": [{"name": "fragment", "instrs": 8, "cycles": 1, "alu": 0.078125, "fma": 0.015625, "cvt": 0.046875, "sfu": 0.0625, "v": 0.4375, "t": 0.125, "ls": 1, "code_size": 128, "threads": 1, "loops": 1, "spills": 0, "fills": 1, "registers": 8, "uniforms": 4, "copies": 0}], "core": "g610"}
// G57: "alu": 0.125, "fma": 0.03125, "cvt": 0.09375, "sfu": 0.125, "v": 0.875, "t": 0.25, "ls": 1,
   LD_VAR_BUF_IMM.f32.slot0.v2.src_f16.center.store @r0:r1, r61, index:0x0
   LD_VAR_BUF_IMM.f16.slot0.v3.src_f32.center.store @r2:r3, r61, index:0x4
   TEX_SINGLE.slot1.f.32.r.2d.computed @r16, @r0:r1, u3
   LOAD.i32.slot2 @r0, thread_local_pointer.w0, offset:0
   FADD.f32 r0, r0, r1
   SHADDX.u64 [r4:r5], [r0:r1], [r2:r3].w0, shift:0x0
   FRCP.f32 r0, r0
   BRANCHZ.reconverge r0, offset:-3

// Every one of these is a copy.
// CHECK-NEXT: "instrs": 16, {{.*}} "copies": 16}
MOV.i32 r0, r1^
IADD.u32 r0, 0x0, r1
IADD_IMM.i32 r0, r1, #0x0
ISUB.s32 r0, r1, 0x0
IADD.v2u16 r0.h1, r1.h10, 0x0
IMUL.i32 r0, r1, 0x1000000.b3
LSHIFT_OR.i32 r0, r1, 0x0.b00, 0x0
RSHIFT_AND.i32 r0, r1, 0x0.b00, 0x0.not
FADD.f32 r0, r1, 0x0.neg
FMA.f32 r0, 0x3F800000, r1, 0x0.neg
FMAX.f32 r0, r1, r1^
CSEL.u32.eq r0, r2, r3, r1, r1
MKVEC.v2i16 r0, r1.h0, r1.h1
LSHIFT_XOR.i32 r0, r0, 0x0.b00, r1
LSHIFT_XOR.i32 r1, r0, 0x0.b00, r1
LSHIFT_XOR.i32 r0, r0, 0x0.b00, r1

// None of these is.
// CHECK-NEXT: "copies": 0}
MOV.i32 r0, u0.w0
IADD_IMM.i32 r0, 0x0, #0x0
IADD.u32 r0, r1.h1, 0x0
ISUB.s32 r0, 0x0, r1
LSHIFT_OR.i32.not_result r0, r1, 0x0.b00, 0x0
LSHIFT_OR.i32 r0, r1, 0x3020100.b11, 0x0
LSHIFT_XOR.i32 r0, r0, 0x0.b00, r1
LSHIFT_XOR.i32 r1, r0, 0x0.b00, r1
FADD.f32 r0, r1.neg, 0x0.neg
FADD.f32 r0.h0, r1, 0x0.neg
FADD.f32.clamp_0_1 r0, r1, 0x0.neg
MKVEC.v2i16 r0, r1.h0, r2.h1
