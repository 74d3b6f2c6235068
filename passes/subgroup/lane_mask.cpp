#include "passes/subgroup/lane_mask.h"

#include <algorithm>

#include "passes/subgroup/device.h"

namespace downshift::passes::subgroup {
namespace {

constexpr uint32_t all_ones = ~uint32_t{0};

}  // namespace

LaneMask::LaneMask(size_t word_count, WordFormula word) {
  words_.reserve(word_count);
  for (uint32_t index = 0; index < word_count; ++index) {
    words_.push_back(word(index));
  }
}

LaneMask LaneMask::from_ballot(Value ballot, SizeRange sizes) {
  return generate(sizes, [&](uint32_t index) { return to_index(ballot[index]); });
}

LaneMask LaneMask::where(Value predicate, SizeRange sizes) {
  return from_ballot(ballot(predicate), sizes);
}

LaneMask LaneMask::active(Builder& b, SizeRange sizes) {
  return where(b.one(b.boolean()), sizes);
}

LaneMask LaneMask::below(Value end, SizeRange sizes) {
  Builder& b = end.builder();
  if (const auto fixed = end.known()) {
    return generate(sizes, [&](uint32_t index) {
      const uint64_t start = uint64_t{32} * index;
      const uint64_t bits = std::clamp(*fixed, start, start + 32) - start;
      return b.u32(static_cast<uint32_t>((uint64_t{1} << bits) - 1));
    });
  }

  // A shift by 32 is undefined, so the words before the one that `end` falls in are selected.
  const Value partial = (1 << (end & 31)) - 1;
  const Value full_words = end >> 5;
  return generate(sizes, [&](uint32_t index) {
    const Value unless_full = index == 0 ? partial : select(full_words == index, partial, 0);
    return select(full_words > index, all_ones, unless_full);
  });
}

LaneMask LaneMask::only(Value lane, SizeRange sizes) {
  if (words_for(sizes) == 1) {
    return generate(sizes, [&](uint32_t) { return 1 << lane; });
  }
  const Value bit = 1 << (lane & 31);
  const Value home = lane >> 5;
  return generate(sizes, [&](uint32_t index) { return select(home == index, bit, 0); });
}

LaneMask LaneMask::whole(Builder& b, SizeRange sizes) {
  return below(subgroup_size(b, sizes), sizes);
}

Value LaneMask::to_ballot() const {
  Builder& b = words_.front().builder();
  return b.construct(b.uint().vector(4), [&](uint32_t index) {
    return index < words_.size() ? words_[index] : b.u32(0);
  });
}

Value LaneMask::word_of(Value lane) const {
  if (const auto fixed = lane.known()) {
    return words_[*fixed / 32 % words_.size()];
  }
  Value word = words_.front();
  for (uint32_t index = 1; index < words_.size(); ++index) {
    word = select(lane >= 32 * index, words_[index], word);
  }
  return word;
}

LaneMask LaneMask::operator&(const LaneMask& other) const {
  return LaneMask(words_.size(), [&](uint32_t index) { return word(index) & other.word(index); });
}

LaneMask LaneMask::without(const LaneMask& other) const {
  return LaneMask(words_.size(), [&](uint32_t index) { return word(index) & ~other.word(index); });
}

Value LaneMask::contains(Value lane) const {
  const Value word = word_of(lane);
  if (const auto fixed = lane.known()) {
    return is_nonzero(word & (uint32_t{1} << *fixed % 32));
  }
  return is_nonzero((word >> (lane & 31)) & 1);
}

Value LaneMask::is_empty() const {
  Value bits = words_.front();
  for (uint32_t index = 1; index < words_.size(); ++index) {
    bits = bits | words_[index];
  }
  return bits == 0;
}

Value LaneMask::count() const {
  Value total = bit_count(words_.front());
  for (uint32_t index = 1; index < words_.size(); ++index) {
    total = total + bit_count(words_[index]);
  }
  return total;
}

// A search of an empty word gives all ones, which an `or` with the word's base leaves as it is. So
// the lowest lane is the unsigned minimum over the words, and the highest is the signed maximum.
Value LaneMask::first() const {
  Value lane = find_lsb(words_.front());
  for (uint32_t index = 1; index < words_.size(); ++index) {
    lane = min(lane, find_lsb(words_[index]) | 32 * index);
  }
  return lane;
}

Value LaneMask::last() const {
  Value lane = find_msb(words_.front());
  for (uint32_t index = 1; index < words_.size(); ++index) {
    lane = ir::glsl(GLSLstd450SMax, {lane, find_msb(words_[index]) | 32 * index});
  }
  return lane;
}

}  // namespace downshift::passes::subgroup
