#pragma once

#include <spirv/unified1/spirv.hpp11>

// Instructions that shape a module, and that the oldest supported SPIRV-Headers lack.
namespace downshift::ir {

inline constexpr spv::Op op_abort{5121};               // SPV_KHR_abort
inline constexpr spv::Op op_member_decorate_id{5127};  // SPV_EXT_descriptor_heap

}  // namespace downshift::ir
