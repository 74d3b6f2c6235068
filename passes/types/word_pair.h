#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// The two words of an emulated 64-bit scalar, and the integer arithmetic on them.
struct WordPair {
  Value low;
  Value high;

  static WordPair of(Value emulated);
  static WordPair of_vector(Value words);
  Value to_vector() const;
  Value as(Type emulated) const;
};

WordPair operator+(const WordPair& a, const WordPair& b);
WordPair operator-(const WordPair& a, const WordPair& b);
WordPair operator*(const WordPair& a, const WordPair& b);

// `count` is a 32-bit unsigned integer below 64.
WordPair shift_left(const WordPair& a, Value count);
WordPair shift_right(const WordPair& a, Value count, ir::Signedness signedness);

Value is_equal(const WordPair& a, const WordPair& b);
Value is_less(const WordPair& a, const WordPair& b, ir::Signedness signedness);

// All ones if the word has its top bit set, and otherwise zero.
Value sign_fill(Value word);

}  // namespace downshift::passes::types
