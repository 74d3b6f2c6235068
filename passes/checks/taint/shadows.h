#pragma once

#include <unordered_map>
#include <vector>

#include "passes/checks/vocabulary.h"

namespace downshift::passes::checks {

// A word for each scalar of a value: 0 if it may be used, and otherwise what Recorder::taint()
// made. Id::none stands for a word that is always 0, and an empty shadow for all of them.
using Shadow = std::vector<Id>;

// A value with more scalars than this is taken to be clean.
inline constexpr uint32_t max_shadow_scalars = 1024;

// The greatest of the words, which is the one to report. Id::none if all are.
Id worst_of(Builder& b, Shadow words);

// The shadows of a function's values. They exist only at compile time, as lists of ids, so taking
// a composite apart or putting one together emits nothing.
class Shadows {
 public:
  const Shadow& of(Id value) const;
  Id word_of(Id value, uint32_t scalar) const;
  void set(Id value, Shadow shadow);

  // The words of an operand that the instruction looks at. An image ignores spare coordinates.
  Shadow used_by(const Instruction& instruction, size_t operand) const;

  // Emits the shadow of an instruction's result from those of its operands. Not for phis or memory.
  Shadow propagate(Builder& b, const Instruction& instruction) const;

 private:
  std::unordered_map<Id, Shadow> shadows_;
};

}  // namespace downshift::passes::checks
