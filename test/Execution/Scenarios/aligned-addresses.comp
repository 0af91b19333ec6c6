// Made-up offsets keep to the alignment that a shader has promised, on which
// its wide stores rely.
//
// RUN: nrun -compare=interp,valhall -seeds=5 %s
#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 16) buffer Row { vec4 value; };
layout(push_constant) uniform P { Row first; uint words; vec4 fill; };

void main() {
  Row(uint64_t(first) + 4u * words).value = words == 2u ? -fill : fill;
}
