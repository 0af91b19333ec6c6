// The rules that depend on values, and one that the checker finds beforehand.
// RUN: %python %utils/run_cases.py %s nrun -engine=valhall -code=- -buffer=0.0=%s \
// RUN:   -step-limit=1000 -counters %S/Data/words.comp | FileCheck %s

//+ .shader compute "main" size_x=16
//+ .resource storage_buffer set=0 binding=0 table=1 index=0
//+ .uniform 0 system uniforms_address 0
//+ .uniform 1 system uniforms_address 1
//+ .uniform 2 constant 0
//+ .uniform 3 constant 0
//+ .program compute registers=32 preload=r60 thread_local_bytes=32 private_bytes=16
//+ LEA_PKA.slot0.wait0 @r14:r15, 0x0, 0x1000000

// Lane n loops n + 1 times, so the warp does 16 times. Only the second store is
// a spill. Each of the three waits takes 32 cycles.
// CHECK: ok {{.*}}instrs{{.}}53{{.*}}spills{{.}}1{{.*}}fills{{.}}0{{.*}}latency{{.}}149
STORE.i32.slot1.wait1 @r60, thread_local_pointer.w0, offset:0
STORE.i32.slot1.wait1 @r60, thread_local_pointer.w0, offset:16
NOP.reconverge
MOV.i32 r0, r60
IADD.s32 r60, r60, 0xFFFFFFFF
BRANCHZ.reconverge r0^, offset:-3
NOP.end

// CHECK-NEXT: instruction 2 (MOV.i32.end r1, r0): reads r0 without a wait for slot 0
LOAD.i32.slot0 @r0, [r14:r15], offset:0
MOV.i32.end r1, r0

// CHECK-NEXT: instruction 2 {{.*}} accesses the same memory as instruction 1 without a wait for slot 1
STORE.i32.slot1 @r60, [r14:r15], offset:4
LD_PKA.i64.slot0.end @r0:r1, 0x0, 0x1000000

// CHECK-NEXT: is misaligned
LOAD.i64.slot0.end @r0:r1, [r14:r15], offset:4

// CHECK-NEXT: is misaligned
LOAD.i64.slot0.end @r0:r1, thread_local_pointer.w0, offset:12

// The uniform words in memory are aligned to 8 bytes only.
// CHECK-NEXT: is misaligned
LOAD.i128.slot0.end @r0:r1:r2:r3, u0, offset:0

// CHECK-NEXT: is outside the program's memory
STORE.i32.slot0.end @r60, thread_local_pointer.w0, offset:32

// CHECK-NEXT: address 0x0 is outside the program's memory
MOV.i32 r15, 0x0
STORE.i32.slot0.end @r60, [r14:r15], offset:0

// CHECK-NEXT: the handle differs between lanes
LD_PKA.i32.slot0.end @r0, 0x0, r60

// CHECK-NEXT: descriptor 0 of table 0 is not in the resource table
LD_PKA.i32.slot0.end @r0, 0x0, 0x0

// CHECK-NEXT: descriptor 0 of table 1 is not an image
LD_TEX_IMM.f32.slot0.end @r0, 0x0, 0x0, index:0x0, table:0x1

// CHECK-NEXT: the lane operand differs between lanes
CLPER.i32.end r0, r60, r60.b00

// CHECK-NEXT: the branch diverges without .reconverge
BRANCHZ lane_id.w0, offset:1
NOP.end
NOP.end

// CHECK-NEXT: too little is published to simulate this
FRCP_APPROX.f32.end r0, r60

// CHECK-NEXT: the step limit of 1000 is reached
NOP.reconverge
BRANCHZ.eq.reconverge 0x0, offset:-1
