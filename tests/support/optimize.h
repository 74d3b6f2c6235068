#pragma once

#include "tests/support/dumps.h"

namespace downshift::test {

// What `spirv-opt -O` makes of a module: one function, with phis in place of most variables.
Words optimized(const Words& code);

// What `spirv-opt --ssa-rewrite` makes of it. Unlike -O, that leaves calls and `Unroll` loops.
Words in_ssa_form(const Words& code);

}  // namespace downshift::test
