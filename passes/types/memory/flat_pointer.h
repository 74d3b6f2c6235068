#pragma once

#include "passes/types/memory/flat_variable.h"
#include "passes/types/memory/transfer.h"

namespace downshift::passes::types {

// A pointer into a flat variable, as the variable and a byte offset.
struct FlatPointer {
  Shape shape;
  const Layout* layout;
  FlatVariable* variable = nullptr;  // Null where only the running shader can tell.
  Id variable_number = Id::none;     // Which it then is.
  Descriptor descriptor;
  Offset offset;
  std::optional<uint32_t> member;  // Of the block, once the pointer leads into one.
  // Arrays in push constants must be indexed uniformly and vectors need not, so the index into a
  // vector is kept until it has been loaded.
  Id component = Id::none;
};

using FlatPointers = std::unordered_map<Id, FlatPointer>;

// Where an access chain leads from `base`.
FlatPointer follow(Builder& b, const Instruction& chain, FlatPointer base);

// Repeats a load, store, atomic or OpArrayLength, through a pointer whose variable is known.
std::optional<Value> repeat_at(Builder& b, const Instruction& instruction, const FlatPointer& flat,
                               const Emulation& emulation, PendingStores* pending = nullptr);

}  // namespace downshift::passes::types
