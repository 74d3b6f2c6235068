#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// Every integer operation as SPIR-V assembly, beside what the specification says it gives.
namespace downshift::test {

// One component's operands. The assembly has them under the same names.
struct IntegerOperands {
  uint32_t width;
  uint64_t a, b, c;  // Zero-extended, like the rest.
  uint64_t divisor;  // Neither 0 nor one that makes a / divisor overflow.
  uint64_t shift;    // Below the width.
  uint64_t count;    // Of a bit field that starts at `shift`.

  int64_t with_sign(uint64_t bits) const {
    return static_cast<int64_t>(bits << (64 - width)) >> (64 - width);
  }
};

struct IntegerCase {
  // Defines %@r of the type %T. %U is %T without a sign, and %B, %I8, %U8 and so on have its shape.
  // An @ becomes a prefix of the case's own.
  std::string assembly;
  // Only the low `width` bits count.
  std::function<uint64_t(const IntegerOperands&)> model;
};

std::vector<IntegerCase> arithmetic_integer_cases(uint32_t width);

// Those that Vulkan allows on other widths than 32 only with maintenance9. They take scalars.
std::vector<IntegerCase> bit_field_cases();

}  // namespace downshift::test
