// A uniform index costs the main program nothing. A non-uniform one takes a
// loop, because a message has one handle for all lanes.
// RUN: nllc %s | FileCheck %s --check-prefix=UNIFORM
// RUN: nllc -DEACH %s | FileCheck %s --check-prefix=EACH
// RUN: nrun -compare=interp,valhall -verify-each %s
// RUN: nrun -compare=interp,valhall -verify-each -DEACH %s
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(push_constant) uniform Push { uint which; };
layout(location = 0) in vec2 at;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D textures[4];
layout(binding = 1) uniform Tint { vec4 tint; } tints[4];
layout(set = 1, binding = 0) uniform texture2D planes[];
layout(set = 2, binding = 0) uniform sampler samplers[2];

// UNIFORM:     .program fragment
// UNIFORM-NOT: {{loops=|IADD\.|LSHIFT|LD_PKA}}
// UNIFORM:     TEX_SINGLE{{.*}}.wide_indices{{.*}}, u{{[0-9]+$}}
// UNIFORM-NOT: {{IADD\.|LSHIFT|LD_PKA}}
// UNIFORM:     .program pilot
// EACH:        .program fragment{{.*}} loops=3
void main() {
#ifdef EACH
  uint index = uint(gl_FragCoord.x + 2 * gl_FragCoord.y) % 4;
#define INDEX(i) nonuniformEXT(i)
#else
  uint index = which % 4;
#define INDEX(i) (i)
#endif
  color = textureLod(textures[INDEX(index)], at, 0) + tints[INDEX(index)].tint +
          textureLod(INDEX(sampler2D(planes[index], samplers[index / 2])), at, 0);
}
