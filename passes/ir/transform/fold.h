#pragma once

#include <cstdint>
#include <spirv/unified1/spirv.hpp11>

// The scalar operations that a specialization constant can be made with.
namespace downshift::ir {

struct Number {
  uint64_t bits;   // Zero-extended.
  uint32_t width;  // 1 for a boolean.

  int64_t as_signed() const { return static_cast<int64_t>(bits << (64 - width)) >> (64 - width); }
};

bool can_fold(spv::Op opcode);

// Only the low `result_width` bits count. A unary operation ignores `b`. Where SPIR-V leaves the
// result undefined, as for a division by zero, it is some number and never a trap.
uint64_t fold(spv::Op opcode, Number a, Number b, uint32_t result_width);

}  // namespace downshift::ir
