#include "passes/types/memory/offset.h"

#include <bit>
#include <numeric>

namespace downshift::passes::types {
namespace {

Value times(Value value, uint32_t factor) {
  return factor == 1 ? value : value * factor;
}

Value added(Value value, uint32_t term) {
  return term == 0 ? value : value + term;
}

}  // namespace

Offset Offset::operator+(uint32_t bytes) const {
  Offset sum = *this;
  sum.fixed_ += bytes;
  sum.form_ = form_ + LinearForm(bytes);
  return sum;
}

Offset Offset::plus(Value index, uint32_t stride) const {
  if (const auto fixed = index.known()) {
    return *this + static_cast<uint32_t>(*fixed) * stride;
  }
  Offset sum = *this;
  sum.unit_ = std::gcd(unit_, stride);
  Value count = times(to_index(index), stride / sum.unit_);
  if (count_ != Id::none) {
    count = count + times(index.builder().value(count_), unit_ / sum.unit_);
  }
  sum.count_ = count.id();
  sum.form_ = form_ + LinearForm::of(index) * stride;
  return sum;
}

std::optional<uint32_t> Offset::byte_in_word() const {
  return form_.alignment() >= word_size ? std::optional(form_.constant() % word_size)
                                        : std::nullopt;
}

Value Offset::in_units(Builder& b, uint32_t size) const {
  if (count_ == Id::none) {
    return b.u32(fixed_ / size);
  }
  if (unit_ >= size) {
    return added(times(b.value(count_), unit_ / size), fixed_ / size);
  }
  return added(b.value(count_), fixed_ / unit_) >> std::countr_zero(size / unit_);
}

Value Offset::bit_in_word(Builder& b) const {
  if (const auto byte = byte_in_word()) {
    return b.u32(8 * *byte);
  }
  return added(b.value(count_) * (8 * unit_), 8 * (fixed_ % word_size)) & 31;
}

}  // namespace downshift::passes::types
