#pragma once

#include "passes/ir/builder/value.h"
#include "passes/ir/module.h"

namespace downshift::passes::types {

// Calls a function of library.comp. It works on scalars; a 64-bit one is a uvec2, low word first.
//
//   call_library("u64_divide", {dividend, divisor})
ir::Value call_library(const ir::HelperName& name, ir::Values arguments);

// The last argument of the library's conversions to float.
enum class Rounding : uint32_t { to_nearest_even, toward_zero, to_odd };

}  // namespace downshift::passes::types
