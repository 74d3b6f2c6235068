#include "passes/ir/memory_block.h"

#include <map>

#include "passes/ir/binary/declarations.h"

namespace downshift::ir {

void set_addresses(std::span<uint32_t> words, std::span<const uint64_t> addresses) {
  std::map<uint32_t, uint32_t> values;  // By the id of the constant.
  for_each_declaration(words, [&](spv::Op opcode, std::span<const uint32_t> operands) {
    if (operands.size() != 3) {
      return;
    }
    if (opcode == spv::Op::OpDecorate && spv::Decoration{operands[1]} == spv::Decoration::SpecId) {
      const uint32_t half = operands[2] - first_address_spec_id;
      if (half / 2 < addresses.size()) {
        values[operands[0]] = static_cast<uint32_t>(addresses[half / 2] >> (half % 2 * 32));
      }
    } else if (opcode == spv::Op::OpSpecConstant && values.contains(operands[1])) {
      words[static_cast<size_t>(&operands[2] - words.data())] = values.at(operands[1]);
    }
  });
}

}  // namespace downshift::ir
