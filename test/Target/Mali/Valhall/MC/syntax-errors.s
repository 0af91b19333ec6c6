// RUN: %python %utils/run_cases.py %s nmc -assemble -o %t \
// RUN:   | FileCheck %s --implicit-check-not={{^ok}}

// CHECK: <stdin>:2:1: error: unknown instruction 'FAD.f32'; did you mean 'FADD.f32'?
FAD.f32 r0, r1, r2

// CHECK: :2:10: error: FADD.f32 takes 3 operands, not 2
FADD.f32 r0, r1

// CHECK: :2:10: error: FMIN.f32 has no modifier 'rtz'
FMIN.f32.rtz r0, r1, r2

// CHECK: 'clamp_0_1' repeats a modifier
FADD.f32.clamp_0_inf.clamp_0_1 r0, r1, r2

// CHECK: only one flow modifier
NOP.wait0.end

// CHECK: CSEL.u32 needs a modifier such as .eq
CSEL.u32 r0, r1, r2, r3, r4

// CHECK: expected a register, r0 to r63
MOV.i32 r64, r0

// CHECK: this source cannot take '.neg'
CSEL.f32.lt r0, r1.neg, r2, r3, r4

// CHECK: this source cannot take '.h0'
FADD.v2f16 r0, r1.h0, r2

// CHECK: this source cannot take '.h1'
FADD.f32 r0, r1.h0.h1, r2

// CHECK: 0x12345678 is not in the immediate table
MOV.i32 r0, 0x12345678

// CHECK: does not fit in 16 bits
LOAD.i32.slot0 @r0, [r2:r3], offset:32768

// CHECK: does not fit in 32 bits
IADD_IMM.i32 r0, r1, #0x100000000

// CHECK: expected 'offset:' and a number
BRANCHZ r0, 3

// CHECK: expected a register pair
LOAD.i32.slot0 @r0, r2, offset:0

// CHECK: must start at an even one
LOAD.i32.slot0 @r0, [r3:r4], offset:0

// CHECK: must start at an even one
LOAD.i64.slot0 @r1:r2, [r4:r5], offset:0

// CHECK: staging registers must be consecutive
STORE.i64.slot0 @r0:r2, [r4:r5], offset:0

// CHECK: expected 1 to 8 staging registers
TEX_FETCH.slot0.f.32.2d @, @r0:r1, u0

// CHECK: a 64-bit source must start at an even word
LOAD.i32.slot0 @r0, thread_local_pointer.w1, offset:0

// CHECK: only version 1 can be read
.version 2

// CHECK: expected .shader before '.program'
.program compute registers=32

//+ .shader compute "main"

// CHECK: an instruction must follow a .program
NOP.end

// CHECK: unknown directive '.unifrom'
.unifrom 0 pilot

// CHECK: this stage already has a shader
.shader compute "other"

// CHECK: expected a string in quotes
.file "unfinished

// CHECK: a program has 32 or 64 registers
.program compute registers=48

// CHECK: belongs to another stage
.program fragment registers=32

// CHECK: only r48 to r63 can be preloaded
.program compute registers=32 preload=r60,r4

// CHECK: unexpected argument 'lops=1'
.program compute registers=32 lops=1

// CHECK: .resource needs 'binding='
.resource texture set=0 table=1 index=0

// CHECK: there are 128 uniform words
.uniform 128 pilot

// CHECK: this uniform word is already filled
.uniform 3 pilot
.uniform 3 constant 1

// CHECK: no .file has this number
.program compute registers=32
.loc 0 7
