#pragma once

#include "passes/ir/transform/rewrite.h"
#include "passes/resize/coarsen/shape.h"

namespace downshift::passes::resize {

// Makes each real invocation of a compute shader carry several logical ones, as `shape` says. The
// module must have one entry point, and its specialization constants must be frozen.
//
// The shader is cut into pieces at its barriers and subgroup operations, and a new entry point
// runs each piece for all slots before the next:
//
//   a = load(i);                 for each slot:  a[slot] = load(i);  sum += a[slot]
//   b = subgroupAdd(a);     =>   total = subgroupAdd(sum)
//   store(i, a + b);             for each slot:  store(i, a[slot] + total)
ir::Change coarsen(ir::Module& module, const Shape& shape);

}  // namespace downshift::passes::resize
