#pragma once

#include <span>

#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

// How code that runs once for each slot is laid out.
struct SlotLoop {
  uint32_t slots;
  uint32_t copies;  // Of the body. It divides `slots`, and if it equals that there is no loop.
};

using SlotBody = ir::FunctionRef<std::vector<Value>(Value slot, ir::Values inputs)>;

// Emits `body` for each slot, with that slot's element of each input. Returns its results, which
// have the types `outputs`, for each slot.
//
// An array indexed by the slot would be scratch memory on a GPU, and a gather or scatter on a CPU
// driver. So the loop carries each input in a shift register of phis. An iteration takes the first
// element and appends a result, which leaves the results in order when the loop ends:
//
//   x0 x1 x2 x3  ->  x1 x2 x3 y0  ->  x2 x3 y0 y1  ->  x3 y0 y1 y2  ->  y0 y1 y2 y3
std::vector<PerSlot> for_each_slot(Builder& b, SlotLoop loop, std::span<const PerSlot> inputs,
                                   std::span<const Type> outputs, SlotBody body);

// For a costly operation with one input, and one result of the same type.
PerSlot map_slots(const PerSlot& input, ir::FunctionRef<Value(Value)> body);

}  // namespace downshift::passes::resize
