#pragma once

#include "passes/words/addresses.h"

namespace downshift::passes::words {

// The block `{ uint words[]; }`, for a storage buffer of this class: Uniform is the older way.
Type word_buffer_type(Module& module, spv::StorageClass storage);

// Declares a variable for the same descriptors as `original`, each seen as a `contents`, and tells
// the driver that the two alias.
Id add_descriptor_alias(Module& module, const Instruction& original, Type contents);

// The pointer to one descriptor of a variable. `index` is ignored unless that is an array.
Value descriptor_of(Value variable, Value index, bool is_non_uniform);

// Returns `value`, decorated as NonUniform if it is.
Value mark_non_uniform(Value value, bool is_non_uniform);

}  // namespace downshift::passes::words
