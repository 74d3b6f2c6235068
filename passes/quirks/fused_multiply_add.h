#pragma once

#include "passes/ir/transform/rewrite.h"
#include "passes/quirk.h"

namespace downshift::passes::quirks {

// The second half of `fast_math`, for a CPU driver, whose fma() may round the product. This gives
// fma() of halves and floats the product's lost digits back, as a GPU's has them.
ir::Change fuse_in_software(ir::Module& module, const QuirkOptions& options);

}  // namespace downshift::passes::quirks
