#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

inline constexpr uint32_t word_size = 4;

// A number of bytes, as `count * unit + fixed`. The unit is the largest power of two known to
// divide the part that varies, so it tells whether the place within a word is known before the
// shader runs.
class Offset {
 public:
  Offset() = default;
  explicit Offset(uint32_t fixed) : fixed_(fixed) {}

  Offset operator+(uint32_t bytes) const;
  Offset plus(Value index, uint32_t stride) const;

  std::optional<uint32_t> byte_in_word() const;
  // Where the place in the word is known: which word it is, counted from the part that varies.
  uint32_t relative_word() const { return fixed_ / word_size; }

  // Divided by `size`, a power of two, and rounded down.
  Value in_units(Builder& b, uint32_t size) const;
  Value bit_in_word(Builder& b) const;

 private:
  static constexpr uint32_t largest_unit = 16;

  Id count_ = Id::none;
  uint32_t unit_ = largest_unit;
  uint32_t fixed_ = 0;
};

}  // namespace downshift::passes::types
