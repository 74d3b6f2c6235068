#pragma once

#include <functional>

#include "passes/resize/coarsen/slots.h"

// A meeting is an instruction that all slots must reach before any may pass it: a barrier or, in a
// widened subgroup, an operation between lanes. Each is split in three:
//
//   arrive     in every active slot             sum += x
//   exchange   once, with all real lanes on     total = subgroupAdd(sum)
//   leave      in every active slot             result = total
namespace downshift::passes::resize {

// Each part may be missing. Both are emitted where all real lanes are active.
struct Exchange {
  std::function<void(Builder&)> once;
  std::function<void(Value slot)> for_slot;  // Just before that slot leaves.
  // A workgroup barrier, which a real subgroup must skip if none of its slots has come to it.
  bool only_if_reached = false;
};

// Leaves only the subgroup operations that `split_meeting` knows, for subgroups of `size` lanes.
void simplify_for_widening(Module& module, uint32_t size);

bool is_meeting(Module& module, const Instruction& instruction, const Shape& shape);

// `meeting` is the first instruction of a block whose only predecessor is `before`. Arriving is
// added to that one, and leaving takes the meeting's place.
Exchange split_meeting(Instruction& meeting, Block& before, const Slots& slots);

}  // namespace downshift::passes::resize
