#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace downshift::sparse {

// Holds a value of any NumberType exactly.
using Number = long double;
static_assert(std::numeric_limits<Number>::digits >= 64);

// With enough digits to read back a 64-bit integer or a double.
std::string to_string(Number number);

enum class Kind { unsigned_integer, signed_integer, floating };

struct NumberType {
  Kind kind;
  uint32_t width;  // In bits.

  std::string name() const;  // "uint8", "int64", "float16".
  size_t bytes() const { return width / 8; }

  // A float is rounded. Throws std::runtime_error for a number that the type cannot hold.
  uint64_t encode(Number number) const;
  Number decode(uint64_t bits) const;  // Ignores the bits above the width.
};

std::vector<NumberType> number_types();
NumberType parse_number_type(std::string_view name);  // Throws std::invalid_argument.

// Numbers as they lie in a buffer.
class Array {
 public:
  Array(NumberType type, size_t size) : type_(type), bytes_(size * type.bytes()) {}

  NumberType type() const { return type_; }
  size_t size() const { return bytes_.size() / type_.bytes(); }
  std::vector<std::byte>& bytes() { return bytes_; }
  const std::vector<std::byte>& bytes() const { return bytes_; }

  Number get(size_t index) const;
  void set(size_t index, Number number);

 private:
  NumberType type_;
  std::vector<std::byte> bytes_;
};

}  // namespace downshift::sparse
