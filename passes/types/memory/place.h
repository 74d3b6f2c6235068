#pragma once

#include "passes/types/memory/flat_variable.h"

namespace downshift::passes::types {

// What a pointer into a flat variable points to.
struct Place {
  Shape shape;
  const Layout* layout;
  FlatVariable* variable = nullptr;  // Null where only the running shader can tell.
  Id variable_number = Id::none;     // Which it then is.
  Descriptor descriptor;
  Offset offset;
  // Arrays in push constants must be indexed uniformly and vectors need not, so the index into a
  // vector is kept until it has been loaded.
  Id component = Id::none;
};

// Where an access chain leads from `base`.
Place follow(Builder& b, const Instruction& chain, Place base);

// Repeats a load, store, atomic or OpArrayLength, at a place whose variable is known.
std::optional<Value> repeat_at(Builder& b, const Instruction& instruction, const Place& place,
                               const Emulation& emulation);

}  // namespace downshift::passes::types
