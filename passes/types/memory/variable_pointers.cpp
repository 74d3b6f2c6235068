#include "passes/types/memory/variable_pointers.h"

#include "passes/ir/analysis/pointers.h"

namespace downshift::passes::types {

EscapingBuffers find_escaping_buffers(Module& module) {
  if (!module.header.declares(spv::Capability::VariablePointers) &&
      !module.header.declares(spv::Capability::VariablePointersStorageBuffer)) {
    return {};
  }
  EscapingBuffers escaping;
  for (const Instruction& global : module.globals) {
    if (!global.is(Op::OpVariable) ||
        global.literal<spv::StorageClass>(0) != spv::StorageClass::StorageBuffer) {
      continue;
    }
    for (const Id pointer : pointers_into(module, global.result())) {
      for (const Instruction* user : module.users(pointer)) {
        if (user->is(Op::OpPhi, Op::OpSelect, Op::OpFunctionCall, Op::OpReturnValue, Op::OpPtrEqual,
                     Op::OpPtrNotEqual, Op::OpPtrDiff) ||
            (user->is(Op::OpStore) && user->id(1) == pointer)) {
          escaping[user->block()->function().entry_point].insert(global.result());
        }
      }
    }
  }
  return escaping;
}

}  // namespace downshift::passes::types
