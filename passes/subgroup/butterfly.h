#pragma once

#include "passes/subgroup/fold.h"
#include "passes/subgroup/lane_mask.h"

// Reductions and scans in log2(span) shuffles. Blocks of 1, 2, 4... lanes are joined in pairs, and
// every active lane of a block holds the block's total. A scan also adds the other block's total to
// its prefix, whenever that block is the lower one. Both forms add floats in the same order.
namespace downshift::passes::subgroup {

// For any set of active lanes. The textbook's partner, lane ^ width, may be inactive, so the total
// is fetched from the first active lane of its block.
//
//   value      a      .      c      d        (lane 1 is inactive)
//   width 1    a      .      c+d    c+d      lane 0 has no partner
//   width 2    a+c+d  .      a+c+d  a+c+d    lanes 2 and 3 both read lane 0
Value masked_butterfly(const Fold& fold, Value value, const LaneMask& active, SizeRange sizes);

// Where a scan tests the bits of its lane's index. These tests would be a third of it, and not
// every driver moves them out of a loop, so a compute shader can make them once at its start.
enum class LaneBits { in_line, hoisted };

// The textbook's, for a subgroup whose lanes are all active. GPUs do a shuffle by a constant xor
// mask in registers, and often as part of the addition.
Value plain_butterfly(const Fold& fold, Value value, LaneBits lane_bits, const Device& device);

}  // namespace downshift::passes::subgroup
