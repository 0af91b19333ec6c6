// The push constants in memory are aligned to 8 bytes only.
// RUN: nllc %s | FileCheck %s --implicit-check-not=LOAD
// RUN: echo '{"push_constants": [1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "buffers": {"0.0": [1, 0, 0, 0]}}' \
// RUN:   | nrun -engine=valhall -verify-each -inputs=- %s | FileCheck %s --check-prefix=VALUE
#version 450
layout(binding = 0) buffer Data { uvec4 row; };
layout(push_constant) uniform Table { uvec4 rows[8]; };

// CHECK-COUNT-2: LOAD.i64
// VALUE: "0.0": "05000000060000000700000008000000"
void main() { row = rows[row.x]; }
