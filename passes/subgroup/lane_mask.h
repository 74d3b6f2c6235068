#pragma once

#include <vector>

#include "passes/options.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::subgroup {

// A set of lanes in the shader, as integer arithmetic on as many of a ballot's four words as the
// largest possible subgroup needs. Lane n is bit n % 32 of word n / 32.
class LaneMask {
 public:
  using WordFormula = ir::FunctionRef<Value(uint32_t index)>;

  static uint32_t words_for(SizeRange sizes) { return (sizes.max + 31) / 32; }

  static LaneMask generate(SizeRange sizes, WordFormula word) { return {words_for(sizes), word}; }
  static LaneMask from_ballot(Value ballot, SizeRange sizes);
  // The active lanes for which `predicate` holds.
  static LaneMask where(Value predicate, SizeRange sizes);
  static LaneMask active(Builder& b, SizeRange sizes);
  // Lanes 0 to `end` - 1. `end` may be anything up to 128.
  static LaneMask below(Value end, SizeRange sizes);
  static LaneMask only(Value lane, SizeRange sizes);
  // All lanes of the subgroup, active or not.
  static LaneMask whole(Builder& b, SizeRange sizes);

  Value to_ballot() const;
  Value word(uint32_t index) const { return words_.at(index); }
  Value word_of(Value lane) const;

  LaneMask operator&(const LaneMask& other) const;
  LaneMask without(const LaneMask& other) const;

  Value contains(Value lane) const;
  Value is_empty() const;
  Value count() const;
  // Both give all ones for an empty set.
  Value first() const;
  Value last() const;

 private:
  LaneMask(size_t word_count, WordFormula word);

  std::vector<Value> words_;
};

}  // namespace downshift::passes::subgroup
