// RUN: %glslang --target-env vulkan1.1 %s -o %t.spv && %round-trip --no-run %t.spv
// RUN: nopt %t.spv | FileCheck %s
// RUN: nopt -passes=default -emit=spirv -o %t %t.spv
// RUN: spirv-dis %t/frag.spv | FileCheck %s --check-prefix=OUT

// OUT-DAG: OpExtension "SPV_EXT_descriptor_indexing"
// OUT-DAG: OpExecutionMode %main DepthGreater
// OUT-DAG: OpExecutionMode %main DepthReplacing
// OUT-DAG: OpDecorate %attachment InputAttachmentIndex 1
// OUT-DAG: OpDecorate %second Index 1
// OUT-DAG: OpDecorate {{.*}} NonUniform
// OUT-DAG: OpDemoteToHelperInvocation
// OUT-DAG: InterpolateAtOffset
#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_multiview : require
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) sample in vec4 p;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;
layout(depth_greater) out float gl_FragDepth;
layout(binding = 0) uniform sampler2D all[];
layout(binding = 1) uniform Colours { vec4 colour; } colours[4];
layout(binding = 2, input_attachment_index = 1) uniform subpassInputMS attachment;
layout(binding = 3, rgba8) writeonly uniform imageCubeArray faces;
layout(binding = 4) uniform sampler2D neverUsed;

// CHECK:     shader fragment {{.*}}sample_shading
// CHECK:     decl_unused uniform sampled_image<float> neverUsed (set=0, binding=4)
void main() {
  // CHECK: deref_array {{.*}}non_uniform
  // CHECK: @tex {{.*}}non_uniform
  // CHECK: @lod
  // CHECK: deref_array {{.*}}non_uniform
  first = texture(all[nonuniformEXT(which)], p.xy) + textureQueryLod(all[0], p.xy).y +
          colours[nonuniformEXT(which)].colour;
  // CHECK: @demote_if (true)
  if (p.x < 0) demote;
  // CHECK: @image_deref_load
  // CHECK: @interp_deref_at_offset
  // CHECK: @is_helper_invocation
  second = subpassLoad(attachment, gl_ViewIndex) + interpolateAtOffset(p.y, vec2(0.25)) +
           float(helperInvocationEXT());
  // CHECK: @image_deref_store
  imageStore(faces, ivec3(p.xyz), p);
  gl_FragDepth = p.z;
}
