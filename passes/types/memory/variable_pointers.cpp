#include "passes/types/memory/variable_pointers.h"

#include "passes/types/memory/accesses.h"

namespace downshift::passes::types {
namespace {

bool derives_pointer(const Instruction& instruction) {
  return is_access_chain(instruction) || instruction.is(Op::OpCopyObject);
}

}  // namespace

EscapingBuffers find_escaping_buffers(Module& module) {
  if (!module.header.declares(spv::Capability::VariablePointers) &&
      !module.header.declares(spv::Capability::VariablePointersStorageBuffer)) {
    return {};
  }
  std::unordered_map<Id, Id> buffer_of;
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpVariable) &&
        global.literal<spv::StorageClass>(0) == spv::StorageClass::StorageBuffer) {
      buffer_of.emplace(global.result(), global.result());
    }
  }
  for_each_instruction(module, [&](const Instruction& instruction) {
    if (derives_pointer(instruction) && buffer_of.contains(instruction.id(0))) {
      buffer_of.emplace(instruction.result(), buffer_of.at(instruction.id(0)));
    }
  });

  EscapingBuffers escaping;
  for_each_instruction(module, [&](const Instruction& instruction) {
    if (!instruction.is(Op::OpPhi, Op::OpSelect, Op::OpFunctionCall, Op::OpReturnValue, Op::OpStore,
                        Op::OpPtrEqual, Op::OpPtrNotEqual, Op::OpPtrDiff)) {
      return;
    }
    for (ir::Operand operand : instruction.operands_from(instruction.is(Op::OpStore) ? 1 : 0)) {
      if (operand.is_id() && buffer_of.contains(operand.id())) {
        escaping[instruction.block()->function().entry_point].insert(buffer_of.at(operand.id()));
      }
    }
  });
  return escaping;
}

}  // namespace downshift::passes::types
