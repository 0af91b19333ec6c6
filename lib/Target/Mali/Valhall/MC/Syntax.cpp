#include "Syntax.h"

namespace nir::valhall {

StringRef spelling(SpecialValue Value) {
  switch (Value) {
  case SpecialValue::WarpId:
    return "warp_id";
  case SpecialValue::FramebufferSize:
    return "framebuffer_size";
  case SpecialValue::AtestDatum:
    return "atest_datum";
  case SpecialValue::Sample:
    return "sample";
  case SpecialValue::ThreadLocalPointer:
    return "thread_local_pointer";
  case SpecialValue::WorkgroupLocalPointer:
    return "workgroup_local_pointer";
  case SpecialValue::ResourceTablePointer:
    return "resource_table_pointer";
  case SpecialValue::LaneId:
    return "lane_id";
  case SpecialValue::CoreId:
    return "core_id";
  case SpecialValue::ShaderOutput:
    return "shader_output";
  case SpecialValue::ProgramCounter:
    return "program_counter";
  default:
    unsigned Target =
        unsigned(Value) - unsigned(SpecialValue::BlendDescriptor0);
    return Target >= 8 ? ""
                       : spellingAt("blend_descriptor_0|blend_descriptor_1|"
                                    "blend_descriptor_2|blend_descriptor_3|"
                                    "blend_descriptor_4|blend_descriptor_5|"
                                    "blend_descriptor_6|blend_descriptor_7",
                                    Target);
  }
}

} // namespace nir::valhall
