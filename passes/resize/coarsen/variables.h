#pragma once

#include "passes/resize/coarsen/units.h"

// Each slot needs its own copy of the variables that could not be promoted to values.
namespace downshift::passes::resize {

// Makes a Private variable that only the entry point uses a local one, which can be promoted.
void localize_private_variables(Function& entry, const Slots& slots);

// Shares the local variables that only ever hold one constant, as lookup tables do.
void share_constant_tables(Function& entry, Sharing& sharing);

// How a local variable is kept where a loop over the slots uses it.
enum class Storage {
  reused,   // Nothing outlives a slot's turn, so all take turns with one variable.
  carried,  // As a value, like the loop's other inputs. A driver may keep it in registers.
  swapped,  // In an array, but copied to one variable for each turn. It is too much to carry.
  indexed,  // In an array that is indexed by the slot. It would be in memory anyway.
};

Storage storage_in_loop(const Instruction& variable, const Unit& unit, const Layout& layout,
                        const Sharing& sharing, const Shape& shape);

// Gives indexed storage to the variables for which a rolled unit asks for it, and to those that are
// still Private.
void index_variables_by_slot(const Layout& layout, std::span<const Unit> units, Sharing& sharing,
                             const Slots& slots);

}  // namespace downshift::passes::resize
