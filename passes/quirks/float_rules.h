#pragma once

#include "passes/ir/type.h"

// What a shader's float controls and decorations leave a driver free to do.
namespace downshift::passes::quirks {

// The width of a scalar, vector or matrix of IEEE floats. Zero for any other type.
uint32_t float_width(ir::Type type);

// Whether the instruction computes on floats or gives one from a conversion, as opposed to moving
// them. Vulkan calls the moves "bit-preserving operations".
bool computes_with_floats(const ir::Instruction& instruction);

// Whether it is decorated with RelaxedPrecision.
bool is_relaxed(ir::Module& module, ir::Id id);

// Whether the instruction's entry point has this float-control mode for floats of this width.
bool has_float_mode(const ir::Instruction& instruction, spv::ExecutionMode mode, uint32_t width);

struct Freedoms {
  bool ignores_special_values = false;  // NotNaN, NotInf and NSZ.
  bool may_fuse = false;                // AllowContract.
  bool may_transform = false;           // AllowRecip and AllowTransform.
};

// For an instruction on floats of this width. Where the shader asks for anything, this errs on its
// side: NoContraction takes away every freedom, and SignedZeroInfNanPreserve also covers built-in
// functions, although Vulkan promises neither.
Freedoms freedoms_of(const ir::Instruction& instruction, uint32_t width);

}  // namespace downshift::passes::quirks
