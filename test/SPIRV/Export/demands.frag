// An export asks of the device what the input did, and no more.
// RUN: %glslang --target-env vulkan1.1 %s -o %t.spv
// RUN: nopt -passes=default -emit=spirv -o %t %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t/frag.spv
// RUN: spirv-dis %t/frag.spv | FileCheck %s --check-prefixes=CHECK,KILL

// OpKill stays itself in SPIR-V 1.6, and a helper's status is read without the
// capability to demote, even if that is volatile.
// RUN: spirv-dis %t.spv | sed 's/.*BuiltIn HelperInvocation/& OpDecorate %%gl_HelperInvocation Volatile/' > %t.spvasm
// RUN: spirv-as --target-env vulkan1.3 %t.spvasm -o %t.spv
// RUN: nopt -passes=default -emit=spirv -o %t %t.spv
// RUN: spirv-dis %t/frag.spv | FileCheck %s --check-prefixes=CHECK,KILL --implicit-check-not=Demote

// OpKill may be a mere demotion, so it does not stand for a termination.
// RUN: %glslang --target-env vulkan1.1 -DTERMINATE %s -o %t.spv
// RUN: nopt -passes=default -emit=spirv -o %t %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t/frag.spv
// RUN: spirv-dis %t/frag.spv | FileCheck %s --check-prefixes=CHECK,TERMINATE

// A descriptor is still picked by a constant, and no NaN reaches a conversion.
// CHECK:     [[INDEX:%[0-9]+]] = OpSpecConstantOp %uint IAdd {{.*}} %uint_1
// KILL:      OpKill
// TERMINATE: OpTerminateInvocation
// CHECK:     OpAccessChain {{.*}} %images [[INDEX]]
// CHECK:     NClamp
// CHECK:     OpConvertFToU
#version 450
#extension GL_EXT_terminate_invocation : enable
layout(constant_id = 0) const int First = 0;
layout(binding = 0) uniform sampler2D images[4];
layout(location = 0) in vec2 uv;
layout(location = 0) out uint colour;

void main() {
  if (gl_HelperInvocation)
#ifdef TERMINATE
    terminateInvocation;
#else
    discard;
#endif
  colour = packUnorm4x8(textureLod(images[First + 1], uv, 0));
}
