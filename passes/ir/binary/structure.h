#pragma once

#include "passes/ir/module.h"

namespace downshift::ir {

// Throws ir::Error unless a freshly read module has the shape that passes take for granted:
// - every id is defined, in the function that uses it or globally, and before its use wherever
//   SPIR-V asks for that, so that following definitions always ends;
// - declarations, code and merge instructions are each in their place;
// - calls match their functions and do not recurse;
// - nothing is nested deeper than `max_nesting`.
// It costs a small part of what the validator does, and leaves the types of operands unchecked.
void check_structure(const Module& module);

}  // namespace downshift::ir
