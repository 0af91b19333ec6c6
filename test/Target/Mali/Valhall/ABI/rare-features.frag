// The rarer inputs, outputs and image operands of a fragment shader.
// RUN: nllc %s | FileCheck %s
// RUN: nrun -compare=interp,valhall -verify-each %s

// CHECK:     .shader fragment{{.*}} per_sample{{.*}} writes_stencil
// CHECK-DAG: .resource input_attachment
// CHECK-DAG: LD_VAR_SPECIAL{{.*}}.centroid
// CHECK-DAG: ZS_EMIT.stencil
// CHECK-DAG: BLEND{{.*}}.f16
// CHECK-DAG: BLEND{{.*}}.u16
#version 460
#extension GL_ARB_shader_stencil_export : require
#extension GL_ARB_sparse_texture_clamp : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_multiview : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) sample in vec4 at;
layout(location = 1) noperspective centroid in vec2 linear;
layout(location = 2, component = 1) flat in ivec2 numbers;
layout(location = 0) out vec4 color[6];
layout(location = 6) out f16vec3 halves;
layout(location = 7, component = 2) out u16vec2 shorts;
layout(binding = 0) uniform sampler2DMSArray samples;
layout(binding = 1, input_attachment_index = 0) uniform subpassInput earlier;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCubeShadow shadow;
layout(binding = 4) uniform sampler1DArray lines[2][2];
layout(binding = 5) uniform sampler2D plane;
layout(buffer_reference, buffer_reference_align = 4) buffer Far { vec4 rows[4]; uint64_t big; };
layout(push_constant) uniform Push { Far far; int which; };

void main() {
  color[0] = texelFetch(samples, ivec3(numbers & 1, 0), gl_SampleID) +
             textureSamples(samples) + subpassLoad(earlier);
  color[1] = textureGradClampARB(volume, at.xyz, at.yzw * 0.1, at.zwx * 0.1, 1.0) +
             textureClampARB(plane, linear, 0.7);
  color[2] = vec4(texture(shadow, at), textureGrad(shadow, at, at.yzw * 0.1, at.zwx * 0.1),
                  gl_SamplePosition);
  color[3] = textureLodOffset(lines[which & 1][1], linear, 0.5, -3) +
             textureGatherOffsets(plane, linear,
                                  ivec2[](ivec2(1, 2), ivec2(-9, 3), ivec2(0), ivec2(12, 1)));
  color[4] = far.rows[numbers.x & 3] + float(far.big >> 50) + interpolateAtSample(at, 0) +
             vec4(interpolateAtOffset(linear, vec2(0.25)), gl_ViewIndex, gl_Layer);
  color[5] = vec4(textureSize(lines[1][which & 1], 0), textureQueryLod(plane, linear));
  halves = f16vec3(at.xyz);
  shorts = u16vec2(numbers) + uint16_t(gl_HelperInvocation);
  gl_FragStencilRefARB = numbers.x;
}
