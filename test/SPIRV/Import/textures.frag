// RUN: %round-trip %s
#version 450
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 plain;
layout(location = 1) out vec4 shadows;
layout(location = 2) out vec4 gathered;
layout(location = 3) out vec4 fetched;
layout(binding = 0) uniform sampler2D flat2D;
layout(binding = 1) uniform texture2DArray layers;
layout(binding = 2) uniform sampler separate;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler2DShadow depth;
layout(binding = 5) uniform isampler3D volume;
layout(binding = 6) uniform samplerBuffer texels;

vec4 viaParameters(texture2DArray image, sampler how) {
  return textureLod(sampler2DArray(image, how), p.xyz, 0.0);
}

void main() {
  plain = texture(flat2D, p.xy) + textureOffset(flat2D, p.zw, ivec2(1, -2), 0.5) +
          textureProjLod(flat2D, vec4(p.xyz, 2), 1.0) + viaParameters(layers, separate) +
          textureGrad(cube, vec3(p.xy * 0.1, 4), vec3(0), vec3(0));
  shadows = vec4(textureLod(depth, p.xyz, 0.0), textureProjLod(depth, vec4(p.xyz, 2), 0.0), fwidth(p.x), dFdyFine(p.y));
  gathered = textureGather(flat2D, p.xy, 2) +
             textureGatherOffsets(flat2D, p.xy, ivec2[](ivec2(0, 1), ivec2(2, 0), ivec2(-1, 1), ivec2(3, 3)));
  fetched = vec4(texelFetch(volume, ivec3(1, 0, 1), 0) & 7) + texelFetch(texels, 1) +
            vec4(textureSize(flat2D, 1), textureQueryLevels(cube), textureSize(texels));
}
