#pragma once

#include "passes/subgroup/device.h"

// Splits an operation into one for each component, or for each 32-bit word.
namespace downshift::passes::subgroup {

using Mapping = ir::FunctionRef<Value(Value)>;

// Each applies `map` to the parts of `value` and puts the results together as the same type.
Value per_component(Value value, Mapping map);
Value per_half(Value wide, Mapping map);   // The 32-bit halves of 64-bit components.
Value per_word(Value value, Mapping map);  // Any type, as 32-bit unsigned integers.

// A move, reduction or scan of a vector becomes one for each component.
//
//   shuffle(v, i)  =>  vec2(shuffle(v.x, i), shuffle(v.y, i))
Change scalarize(Module& module);

// A move of a 64-bit value becomes two. Arithmetic cannot be split this way: it has carries.
//
//   shuffle(d, i)  =>  pack(shuffle(low(d), i), shuffle(high(d), i))
Change split_64bit_moves(Module& module);

}  // namespace downshift::passes::subgroup
