// An image must have the shape that the shader declares. Two descriptors may share one.
// RUN: echo '{"images": {"0.0": {"extent": [2], "data": [4, 0]}}, "aliases": {"0.1": "0.0"}}' > %t.json
// RUN: nrun -engine=interp -inputs=%t.json %s | FileCheck %s
// RUN: nrun -engine=valhall -inputs=%t.json %s | FileCheck %s
// CHECK: "0.1": "0400000005000000"
//
// RUN: echo '{"images": {"0.0": {"data": [0]}}, "aliases": {"0.2": "0.0"}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=KIND
// KIND: images 0.2 and 0.0 are of different kinds
// RUN: echo '{"images": {"0.0": {"extent": [1, 2], "data": [0, 0]}}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=MORE -DWHAT=dimensions
// RUN: echo '{"images": {"0.0": {"layers": 2, "data": [0, 0]}}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=MORE -DWHAT=layers
// RUN: echo '{"images": {"0.2": {"levels": 2, "data": [0, 0]}}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=MORE -DWHAT=levels
// MORE: image 0.{{[02]}} has more [[WHAT]] than one of its kind and size can
// RUN: echo '{"images": {"0.2": {"samples": 2}}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=SINGLE
// SINGLE: image 0.2 is not multisampled
// RUN: echo '{"images": {"0.2": {"samples": 3}}}' | not nrun -inputs=- %s 2>&1 | FileCheck %s --check-prefix=SAMPLES
// SAMPLES: images: 0.2: samples: expected a power of two
#version 460
layout(binding = 0, r32ui) uniform readonly uimageBuffer source;
layout(binding = 1, r32ui) uniform writeonly uimageBuffer target;
layout(binding = 2, r32ui) uniform writeonly uimage2D plane;

void main() {
  imageStore(target, 1, imageLoad(source, 0) + 1);
  imageStore(plane, ivec2(0), uvec4(0));
}
