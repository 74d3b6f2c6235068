#pragma once

#include <cstdint>
#include <initializer_list>

namespace downshift {

// A set of the enumerators of an enum that counts up from zero and stays below 64.
template <typename Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (Enum member : members) {
      insert(member);
    }
  }

  constexpr bool empty() const { return bits_ == 0; }
  constexpr bool contains(Enum member) const { return (bits_ & bit(member)) != 0; }
  constexpr bool contains_any(EnumSet other) const { return (bits_ & other.bits_) != 0; }
  constexpr bool contains_all(EnumSet other) const { return (other - *this).empty(); }
  constexpr void insert(Enum member) { bits_ |= bit(member); }
  constexpr void erase(Enum member) { bits_ &= ~bit(member); }
  constexpr uint64_t bits() const { return bits_; }

  friend constexpr EnumSet operator|(EnumSet a, EnumSet b) { return from(a.bits_ | b.bits_); }
  friend constexpr EnumSet operator&(EnumSet a, EnumSet b) { return from(a.bits_ & b.bits_); }
  friend constexpr EnumSet operator-(EnumSet a, EnumSet b) { return from(a.bits_ & ~b.bits_); }
  friend constexpr bool operator==(EnumSet, EnumSet) = default;

 private:
  static constexpr uint64_t bit(Enum member) {
    return uint64_t{1} << static_cast<unsigned>(member);
  }
  static constexpr EnumSet from(uint64_t bits) {
    EnumSet set;
    set.bits_ = bits;
    return set;
  }

  uint64_t bits_ = 0;
};

}  // namespace downshift
