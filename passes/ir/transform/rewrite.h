#pragma once

#include <optional>

#include "passes/ir/analysis/source_location.h"
#include "passes/ir/builder/builder.h"

namespace downshift::ir {

// What a pass did. It reports a failure by throwing ir::Error.
enum class Change : bool { unchanged, changed };

constexpr Change operator|(Change a, Change b) {
  return a == Change::changed ? a : b;
}
constexpr Change& operator|=(Change& a, Change b) {
  return a = a | b;
}

// Ids are handed out in order, so those from `first` up to `end` name what one pass emitted.
struct IdRange {
  Id first = Id::none;
  Id end = Id::none;

  bool contains(Id id) const { return id >= first && id < end; }
};

// Makes `instruction` give `value` from now on. Its result id lives on, and with it its uses, names
// and decorations. `first_new_id` is where the ids emitted for this replacement start.
void replace(Instruction& instruction, Value value, Id first_new_id);

// The shape of most passes. `lower` is called on each instruction with a builder placed before it,
// and returns the value that takes its place, or nothing to leave it alone.
template <typename Lower>
Change rewrite(Module& module, const Lower& lower) {
  Change change = Change::unchanged;
  for_each_instruction(module, [&](Instruction& instruction) {
    const Id first_new_id{module.header.id_bound};
    Builder b = Builder::before(instruction);
    if (const std::optional<Value> value = lower(b, instruction)) {
      replace(instruction, *value, first_new_id);
      change = Change::changed;
    }
  });
  return change;
}

// Replaces each use of a key by its value, everywhere but in names and decorations.
using Replacements = std::unordered_map<Id, Id>;
void substitute(Module& module, const Replacements& replacements);
void substitute(Function& function, const Replacements& replacements);

// Removes global variables or constants that no code uses, and makes debug information forget them.
void remove_globals(Module& module, std::span<Instruction* const> globals);

}  // namespace downshift::ir
