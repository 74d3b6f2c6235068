#include "passes/ir/operand.h"

namespace downshift::ir {

void append_string(std::vector<Operand>& operands, std::string_view text) {
  for (size_t start = 0; start <= text.size(); start += 4) {
    uint32_t word = 0;
    for (size_t byte = 0; byte < 4 && start + byte < text.size(); ++byte) {
      word |= uint32_t{static_cast<unsigned char>(text[start + byte])} << (8 * byte);
    }
    operands.emplace_back(Literal{word});
  }
}

std::string read_string(Operands operands) {
  std::string text;
  for (Operand operand : operands) {
    for (uint32_t shift = 0; shift < 32; shift += 8) {
      const auto byte = static_cast<char>(operand.word() >> shift);
      if (byte == '\0') {
        return text;
      }
      text += byte;
    }
  }
  return text;
}

bool starts_with(Operands operands, std::string_view prefix) {
  for (size_t i = 0; i < prefix.size(); ++i) {
    if (i / 4 >= operands.size() ||
        static_cast<char>(operands[i / 4].word() >> (8 * (i % 4))) != prefix[i]) {
      return false;
    }
  }
  return true;
}

}  // namespace downshift::ir
