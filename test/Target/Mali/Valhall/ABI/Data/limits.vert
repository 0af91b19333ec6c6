#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#if defined(SET)
layout(set = 7, binding = 0) uniform Block { float x; };
#elif defined(PUSH)
layout(push_constant) uniform Block { layout(offset = 256) float x; };
#elif defined(LONG)
layout(location = 0) in int64_t x;
#else
#define x gl_DrawID
#endif

void main() {
  gl_Position = vec4(x);
#ifdef CLIP
  gl_ClipDistance[0] = 1;
#endif
}
