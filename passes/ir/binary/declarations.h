#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>

#include "passes/ir/error.h"

// Reads the start of a module without parsing it.
namespace downshift::ir {

inline constexpr size_t words_in_header = 5;

// Calls `visit(opcode, operands)` for each instruction before the first function. The operands
// include the result type and the result. Throws ir::Error at an instruction that is cut short.
template <typename Visit>
void for_each_declaration(std::span<const uint32_t> module, const Visit& visit) {
  for (auto rest = module.subspan(std::min(words_in_header, module.size())); !rest.empty();) {
    const auto opcode = static_cast<spv::Op>(rest[0] & spv::OpCodeMask);
    const size_t length = rest[0] >> spv::WordCountShift;
    if (length == 0 || length > rest.size()) {
      throw Error(std::string("an ") + spv::OpToString(opcode) + " is cut short");
    }
    if (opcode == spv::Op::OpFunction) {
      return;
    }
    visit(opcode, rest.subspan(1, length - 1));
    rest = rest.subspan(length);
  }
}

// The literal string that starts at the first of these words.
inline std::string text_of(std::span<const uint32_t> words) {
  const std::string_view bytes(reinterpret_cast<const char*>(words.data()), words.size_bytes());
  return std::string(bytes.substr(0, bytes.find('\0')));
}

}  // namespace downshift::ir
