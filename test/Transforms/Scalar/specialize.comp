// Each specialization constant gets its default.
//
// RUN: nopt -passes=specialize %s | FileCheck %s --implicit-check-not=@spec_const
#version 450
layout(constant_id = 0) const uint Count = 77;
layout(binding = 0) buffer Data { uint word; };

// CHECK: imul {{%.*}}, {{77|0x4d}}
void main() { word *= Count; }
