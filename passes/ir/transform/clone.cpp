#include "passes/ir/transform/clone.h"

#include "passes/ir/decorations.h"

namespace downshift::ir {

Function& clone(Function& original) {
  Module& module = original.module();

  // A phi or a branch can name what is defined further down, so all ids are chosen first.
  std::unordered_map<Id, Id> renamed;
  const auto rename = [&](Id id) {
    if (id != Id::none) {
      Decorations(module, id).copy_to(Decorations(module, renamed[id] = module.fresh_id()));
    }
  };
  for (const Instruction& instruction : original.head) {
    rename(instruction.result());
  }
  for (Block& block : original.blocks) {
    rename(block.id());
    for (const Instruction& instruction : block) {
      rename(instruction.result());
    }
  }

  const auto new_id = [&](Id id) {
    const auto found = renamed.find(id);
    return found == renamed.end() ? id : found->second;
  };
  const auto copy_of = [&](const Instruction& instruction) -> Instruction& {
    Instruction& copy = module.make(instruction.opcode, instruction.type,
                                    new_id(instruction.result()), instruction.operands);
    copy.map_ids(new_id);
    return copy;
  };

  Function& function = module.add_function(new_id(original.id()));
  function.entry_point = original.entry_point;
  for (const Instruction& instruction : original.head) {
    function.head.push_back(copy_of(instruction));
  }
  for (Block& block : original.blocks) {
    Block& copy = module.add_block(function, nullptr, new_id(block.id()));
    for (const Instruction& instruction : block) {
      copy.push_back(copy_of(instruction));
    }
  }
  return function;
}

}  // namespace downshift::ir
