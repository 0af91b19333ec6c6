// Buffers come from files and go back to files.
// RUN: printf 'HALHALHA' > %t.in
// RUN: nrun -engine=interp -groups=2,1,1 -buffer=1.2=%t.in -dump=1.2=%t.out %s
// RUN: FileCheck %s < %t.out
// RUN: nrun -engine=valhall -groups=2 -buffer=1.2=%t.in -dump=1.2=- -counters %s | FileCheck %s --check-prefixes=COUNT,CHECK
// RUN: nrun -compare=interp,valhall -groups=2 -buffer=1.2=%t.in -report=jsonl %s | FileCheck %s --check-prefix=JSON
// COUNT: valhall: instrs={{[1-9][0-9]*}} cycles=
// CHECK: IBMIBMIB
// JSON: "result": "agree", "detail": "", "checked": 2, "left_out": 0, "distinct": 2, "coverage": 1.000
//
// RUN: not nrun -groups=1 %s 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: the pipeline uses buffer 1.2, which is not given
// RUN: not nrun -buffer=1.2=%t.in -buffer=0.7=%t.in %s 2>&1 | FileCheck %s --check-prefix=SPARE
// SPARE: the pipeline has no binding 0.7
// RUN: not nrun -buffer=1=%t.in %s 2>&1 | FileCheck %s --check-prefix=FORM
// FORM: -buffer: '1' is not of the form SET.BINDING
// RUN: not nrun -compare=interp %s 2>&1 | FileCheck %s --check-prefix=ALONE
// ALONE: -compare needs at least two different engines
// RUN: not nrun -engine=valhall -report=jsonl %s 2>&1 | FileCheck %s --check-prefix=REPORT
// REPORT: -report is for comparisons
// RUN: not nrun -png=%t.png %s 2>&1 | FileCheck %s --check-prefix=PICTURE
// PICTURE: there is no picture
// RUN: printf '\n{"draw": {"width": -1}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=KEY
// KEY: <stdin>:2: draw: width: expected an integer from 1 to 4096
#version 460
layout(set = 1, binding = 2) buffer Text { uint letters[]; };

void main() { letters[gl_WorkGroupID.x] += 0x01010101; }
