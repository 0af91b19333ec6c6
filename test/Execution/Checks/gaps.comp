// A bare `agree` is for code that all ran and all showed.
//
// RUN: nrun -compare=interp,valhall %s -DCASE=0 | FileCheck %s --check-prefix=WHOLE
// RUN: nrun -compare=interp,valhall %s -DCASE=1 | FileCheck %s --check-prefix=IDLE
// RUN: nrun -compare=interp,valhall %s -DCASE=2 | FileCheck %s --check-prefix=HIDDEN
// RUN: nrun -compare=interp,valhall %s -DCASE=3 | FileCheck %s --check-prefix=SIDED
// WHOLE: : agree (
// IDLE: : agree in part: {{[0-9]+}} instructions never ran, 1 condition showed only one way (
// HIDDEN: : agree in part: 2 results never showed (
// SIDED: : agree in part: 1 condition showed only one way (
//
// RUN: nrun -compare=interp,valhall %s -DCASE=0 -report=jsonl | FileCheck %s --check-prefix=COMPLETE
// RUN: nrun -compare=interp,valhall %s -DCASE=2 -report=jsonl | FileCheck %s --check-prefix=PARTIAL
// COMPLETE: "result": "agree", {{.*}} "complete": true, "gaps": ""
// PARTIAL: "result": "agree", {{.*}} "complete": false, "gaps": "2 results never showed"
//
// The code of the second pipeline counts too.
// RUN: sed 's/CASE == 1/1/' %s > %t.comp
// RUN: nrun -against=%t.comp %s -DCASE=0 | FileCheck %s --check-prefix=IDLE
#version 460
layout(local_size_x = 16) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
  float x = values[gl_LocalInvocationIndex];
#if CASE == 1
  if (gl_LocalInvocationIndex == 99u)
    x += 1.0;
#elif CASE == 2
  float unused = sin(x) + 1.0;
#elif CASE == 3
  x += float(min(gl_LocalInvocationIndex, 99u));
#endif
  values[gl_LocalInvocationIndex] = x * 3.0;
}
