#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tests/support/random.h"

// The operands of subgroup operations: their types, their place in buffers, and random ones.
namespace downshift::test {

enum class Kind { boolean, signed_integer, unsigned_integer, floating };

// The bits of each component, zero-extended. A half is held as the float that equals it.
using Value = std::array<uint64_t, 4>;

struct Type {
  Kind kind;
  uint32_t bits;
  uint32_t components = 1;

  Type scalar() const { return {kind, bits}; }
  uint64_t all_ones() const { return ~uint64_t{0} >> (64 - bits); }
  uint32_t words() const { return components * (bits == 64 ? 2 : 1); }

  double to_real(uint64_t component) const;
  uint64_t from_real(double real) const;

  // Numeric equality: the two zeros are equal.
  bool equal(const Value& a, const Value& b) const;

  std::string glsl() const;
  // An expression that reads `inputs[in_base + offset]` onward.
  std::string glsl_load(uint32_t offset) const;
  // Statements that write `result` to `outputs[out_base + offset]` onward.
  std::string glsl_store(uint32_t offset) const;

  void append_words(const Value& value, std::vector<uint32_t>& words) const;
  Value from_words(std::span<const uint32_t> words) const;
};

inline constexpr Type bool_type{Kind::boolean, 1};
inline constexpr Type uint_type{Kind::unsigned_integer, 32};
inline constexpr Type float_type{Kind::floating, 32};
inline constexpr Type ballot_type{Kind::unsigned_integer, 32, 4};

// Every scalar type and a vector of each width, as far as the current driver has them.
std::vector<Type> operand_types();

// What an operation needs of its operands for its result to be exact and telling. Floats are such
// that sums and products are the same in any order, even as halves.
enum class Operands {
  any,
  factors,
  mostly_ones,
  mostly_zeros,
  with_nans,
  uniform,
  nearly_uniform,  // In half the subgroups, one component of one lane differs.
};

// One for each lane of a subgroup.
std::vector<Value> draw_operands(Operands operands, Type type, uint32_t lanes, Random& random);

}  // namespace downshift::test
