#include "passes/float_atomics/workgroup.h"

#include <algorithm>

#include "passes/ir/analysis/source_location.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/words/relocate.h"

namespace downshift::passes::float_atomics {
namespace {

class WorkgroupWords : public words::WordStorage {
 public:
  WorkgroupWords(ir::Module& module, const words::VariableGroup& group) {
    constexpr auto storage = spv::StorageClass::Workgroup;
    const ir::Type array = ir::Type::uint(module).array(group.bytes / words::word_bytes);
    std::vector<ir::Operand> operands = {storage};
    if (group.is_zero_initialized()) {
      operands.emplace_back(constant_null(array));
    }
    variable_ = module.add_global(spv::Op::OpVariable, array.pointer(storage).id(), operands);
    set_name(module, variable_, source_name(module, group.variables.front().variable->result()));
  }

  ir::Value load(ir::Value offset, ir::Type words,
                 const words::MemoryOperands& operands) const override {
    return offset.builder().construct(
        words, [&](uint32_t i) { return operands.load(word_at(offset, i)); });
  }

  void store(ir::Value offset, ir::Value words,
             const words::MemoryOperands& operands) const override {
    for (uint32_t i = 0; i < words.type().components(); ++i) {
      const ir::Value word = words[i];
      operands.store(word_at(offset, i), word);
    }
  }

  ir::Value pointer(ir::Value offset, ir::Type integer) const override {
    if (integer.width() != 32) {
      throw ir::Error(
          "float_atomics cannot share a workgroup variable, or the blocks of an explicit layout, "
          "with 64-bit atomics. Give the floats a variable of their own");
    }
    return word_at(offset, 0);
  }

 private:
  ir::Value word_at(ir::Value offset, uint32_t later) const {
    const ir::Value first = offset / words::word_bytes;
    return access(offset.builder().global_variable(variable_),
                  {later == 0 ? first : first + later});
  }

  ir::Id variable_;
};

}  // namespace

void lower_in_workgroup_memory(ir::Module& module,
                               ir::FunctionRef<bool(const ir::Instruction&)> is_missing,
                               const Target& target) {
  for (const words::VariableGroup& group : words::group_workgroup_variables(module)) {
    const auto atomic = std::ranges::find_if(
        group.accesses, [&](const ir::Instruction* access) { return is_missing(*access); });
    if (atomic == group.accesses.end()) {
      continue;
    }
    if (!group.obstacle.empty()) {
      throw ir::Error(describe(**atomic) +
                      " needs float_atomics, which turns its variable into words, but " +
                      group.obstacle + ". Give the floats a variable of their own");
    }
    relocate(module, group, WorkgroupWords(module, group), target);
  }
}

}  // namespace downshift::passes::float_atomics
