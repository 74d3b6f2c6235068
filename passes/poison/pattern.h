#pragma once

#include "passes/ir/builder/builder.h"

namespace downshift::passes::poison {

// False of a narrow type that the module may only load, store and convert.
bool has_constants(ir::Type type);

// 0xDEADBEEF, cut or repeated to fit a scalar or vector type; true for booleans. As a float it is
// finite and far from zero, where a NaN would vanish in a min or max, or under fast math.
ir::Value poison_of(ir::Builder& b, ir::Type type);

}  // namespace downshift::passes::poison
