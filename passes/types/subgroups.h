#pragma once

#include "passes/subgroup/device.h"
#include "passes/types/emulation.h"

namespace downshift::passes::types {

// Turns subgroup operations on emulated types into ones on 32-bit types, which the subgroup passes
// then lower further if they must.
//
//   subgroupAdd(uint8_t x)   =>  uint8_t(subgroupAdd(uint(x)))
//   shuffle(double x, lane)  =>  pack(shuffle(uvec2(x), lane))
//   subgroupMul(double x)    =>  shuffles and multiplications, for later passes to lower
Change lower_subgroup_operands(Module& module, const Emulation& emulation,
                               const subgroup::Device& device);

}  // namespace downshift::passes::types
