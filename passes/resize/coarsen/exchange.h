#pragma once

#include "passes/resize/coarsen/slots.h"

// Subgroup operations on a value that is spread over slots. They are emitted where all real lanes
// are active, and all logical lanes take part.
namespace downshift::passes::resize {

struct Exchange {
  const Instruction& operation;  // A predicated sync point, other than a barrier.
  PerSlot subject;
  PerSlot selector;  // Of a move, as 32-bit numbers.
};

PerSlot exchange_between_slots(const Exchange& exchange, const Shape& shape);

// For a move, with the slots of one round.
PerSlot move_between_slots(const Exchange& move, const Shape& shape);

}  // namespace downshift::passes::resize
