#pragma once

#include "passes/resize/coarsen/slots.h"

// Coarsening carries values through variables and phis, which cannot hold every type.
namespace downshift::passes::resize {

// What an array, or an array of arrays, is made of. Any other type is its own.
Type innermost(Type type);

// How many numbers a value of the type has. It saturates, far above any register file.
uint32_t scalars_in(Type type);

// The type in which a variable can hold a value: without a layout, and as wide as it has to be.
Type storable_form(Type type);
// Between a type and its storable form.
Value copy_as(Value value, Type type);

// Logical pointers and handles have no storable form, but they are made without side effects. This
// makes each anew in every block that uses it, so that none is live from one block to another.
void localize_handles(Function& function);

}  // namespace downshift::passes::resize
