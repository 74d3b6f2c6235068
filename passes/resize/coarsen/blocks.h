#pragma once

#include "passes/resize/coarsen/slots.h"

// Edits to a function's blocks that leave its meaning alone.
namespace downshift::passes::resize {

// Where code goes that must run last in a block: before its merge instruction, if it has one.
Instruction& end_of(const Block& block);
// The instruction before which an operand must be ready. For a phi that is in a predecessor.
Instruction& position_of_use(Instruction& user, size_t operand);

// Ends a block with a branch just before `position`, and returns that first part.
Block& cut_before(Instruction& position);

// Gives each loop a preheader, which is the only way into it, and leaves nothing in its header but
// phis. Unrollers take for granted that a header has no side effects.
void normalize_loops(Function& function);

// Appends the next block to this one, for as long as there is no other way to or from there.
void join_successors(Block& block);
void join_straight_blocks(Function& function);

// Removes the blocks that cannot be reached, or empties those that a merge instruction names.
void remove_unreachable_code(Function& function);

}  // namespace downshift::passes::resize
