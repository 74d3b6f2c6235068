#pragma once

#include <optional>

#include "passes/options.h"
#include "passes/words/addresses.h"

// An atomic on a 32-bit float, from integer atomics on its bits.
//
//   atomicAdd(x, v)   =>   do { old = seen; seen = compareExchange(x, old, old + v); }
//                          while (seen != old);
//
// The loop compares bits. As floats, NaN would never equal itself, and -0 would equal 0.
namespace downshift::passes::words {

bool is_float32_atomic(const Instruction& instruction);

struct AtomicWord {
  Value pointer;                                 // To an unsigned integer.
  std::optional<Value> identity = std::nullopt;  // Equal in two lanes only if their pointers are.
  std::optional<Value> is_in_bounds = std::nullopt;  // Outside, an atomic returns anything.
};

// Does to `word` what `atomic` does to its float. Gives the old float, unless it is a store.
std::optional<Value> repeat_float_atomic(const Instruction& atomic, const AtomicWord& word,
                                         const Target& target);

// Puts `result` in the place of `instruction`, or just removes one that has no result.
void replace_or_remove(Instruction& instruction, std::optional<Value> result, Id first_new_id);

}  // namespace downshift::passes::words
