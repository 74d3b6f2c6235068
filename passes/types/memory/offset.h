#pragma once

#include "passes/types/memory/linear_form.h"

namespace downshift::passes::types {

inline constexpr uint32_t word_size = 4;

// A number of bytes. The shader computes it as `count * unit + fixed`, where the unit is the
// largest power of two that divides the strides.
class Offset {
 public:
  Offset() = default;
  explicit Offset(uint32_t fixed) : fixed_(fixed), form_(fixed) {}

  Offset operator+(uint32_t bytes) const;
  Offset plus(Value index, uint32_t stride) const;

  const LinearForm& form() const { return form_; }
  // Nothing if only the running shader can tell.
  std::optional<uint32_t> byte_in_word() const;
  // Where that is known: which word it is, counted from the part that varies.
  uint32_t relative_word() const { return form_.constant() / word_size; }

  // Divided by `size`, a power of two, and rounded down.
  Value in_units(Builder& b, uint32_t size) const;
  Value bit_in_word(Builder& b) const;

 private:
  static constexpr uint32_t largest_unit = 16;

  Id count_ = Id::none;
  uint32_t unit_ = largest_unit;
  uint32_t fixed_ = 0;
  LinearForm form_;
};

}  // namespace downshift::passes::types
