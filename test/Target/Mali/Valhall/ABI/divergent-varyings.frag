// One side of a branch runs after the other has stored its own interpolation
// position, so it cannot retrieve the position from before the branch.
// RUN: nllc -verify-each %S/Data/position.vert %s | FileCheck %s --implicit-check-not=retrieve
// RUN: nrun -compare=interp,valhall -verify-each %S/Data/position.vert %s
#version 450
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec4 middle;
layout(location = 1) centroid in vec4 covered;
layout(location = 2) in vec4 other;
layout(location = 0) out vec4 color;

// CHECK:     center.store
// CHECK:     BRANCHZ
// CHECK-DAG: centroid.store
// CHECK-DAG: center.store
void main() {
  if (middle.x > 0)
    color = textureLod(image, covered.xy, 0) * gl_FragCoord.z;
  else
    color = textureLod(image, other.yx, 1);
}
