// Each way to sample, with the operands that it stages or folds.
// RUN: nllc %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s
#version 460
layout(location = 0) in vec4 at;
layout(location = 1) flat in ivec2 offset;
layout(location = 0) out vec4 color[8];
layout(binding = 0) uniform sampler2D plane;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform sampler2DArrayShadow shadows;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform texture1D line;
layout(set = 2, binding = 0) uniform sampler separate;
layout(binding = 5) uniform samplerBuffer texels;

// CHECK:     .resource dummy_sampler
// CHECK:     .program fragment
// CHECK-DAG: TEX_SINGLE{{.*}}.32.ga.2d.computed
// CHECK-DAG: TEX_SINGLE{{.*}}.2d.zero
// CHECK-DAG: TEX_SINGLE{{.*}}.1d.explicit
// CHECK-DAG: TEX_SINGLE{{.*}}.3d.computed_bias
// CHECK-DAG: TEX_GRADIENT{{.*}}.derivative_enable
// CHECK-DAG: TEX_SINGLE{{.*}}.2d.grdesc
// CHECK-DAG: TEX_SINGLE{{.*}}.cube.array_enable.computed
// CHECK-DAG: TEX_SINGLE{{.*}}.cube.array_enable.explicit
// CHECK-DAG: TEX_SINGLE{{.*}}.r.2d.array_enable.shadow
// CHECK-DAG: TEX_GATHER{{.*}}.texel_offset.gather4_b
// A constant offset and level take no register.
// CHECK-DAG: TEX_FETCH{{.*}}.2d{{[.a-z0-9]*}} {{@[r0-9:]+}}, @r{{[0-9]+}}:r{{[0-9]+}}, u
// CHECK-DAG: LD_CVT
void main() {
  color[0] = vec4(texture(plane, at.xy).ga, textureLod(plane, at.zw, 0).rg);
  color[1] = textureLod(sampler1D(line, separate), at.x, at.y) +
             texture(volume, at.xyz, at.w);
  color[2] = textureGrad(plane, at.xy, at.zw * 0.1, at.wz * 0.2);
  color[3] = texture(cubes, at);
  color[4] = textureGrad(cubes, at, at.yzx * 0.3, at.zxy * 0.1);
  color[5] = textureGatherOffset(plane, at.xy, offset & 3, 2);
  color[6] = texelFetchOffset(plane, offset & 1, 0, ivec2(1, 0)) +
             texelFetch(texels, offset.x & 3);
  color[7] = vec4(textureSize(cubes, 1).xz, textureSize(volume, offset.y & 1).z +
                  textureSize(texels) + textureQueryLevels(plane), texture(shadows, at));
}
