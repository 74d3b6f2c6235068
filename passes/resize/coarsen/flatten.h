#pragma once

#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

using InstructionTest = ir::FunctionRef<bool(const Instruction&)>;

// Inlines into the entry point every call that leads to an instruction which `is_meeting`, and
// makes each such instruction the first of a block with a single predecessor. Variables lose their
// initializers to stores. A function that has to be inlined for another reason is given an OpNop,
// which must count as a meeting.
//
// An inlined return branches straight to the code after the call, from inside loops too. That is
// not valid SPIR-V until the function has been cut into pieces.
void flatten(Function& entry, InstructionTest is_meeting);

// The instructions in `entry` with every call inlined, which is what a driver compiles.
uint64_t inlined_size(Function& entry);

}  // namespace downshift::passes::resize
