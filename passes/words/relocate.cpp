#include "passes/words/relocate.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/analysis/source_location.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/error.h"
#include "passes/ir/grammar.h"
#include "passes/words/float_atomic.h"

namespace downshift::passes::words {
namespace {

// Far more than any device has, and little enough that no sum of offsets overflows.
constexpr uint64_t most_workgroup_bytes = uint64_t{16} << 20;

bool compares_pointers(const Instruction& instruction) {
  return instruction.is(Op::OpPtrEqual, Op::OpPtrNotEqual, Op::OpPtrDiff);
}

bool is_workgroup_pointer(Module& module, Id id) {
  const Type type = type_of(module, id);
  return type.is_pointer() && type.storage_class() == spv::StorageClass::Workgroup;
}

// A pointer that was loaded from memory may lead anywhere.
bool has_known_roots(Module& module, Id pointer) {
  return std::ranges::all_of(roots_of(module, pointer), [](const Instruction* root) {
    return root->is(Op::OpVariable) || is_null_pointer(*root);
  });
}

bool can_redirect(Module& module, const Instruction& access) {
  if (compares_pointers(access)) {
    return has_known_roots(module, access.id(0)) && has_known_roots(module, access.id(1));
  }
  const bool is_integer_atomic = ir::class_of(access.opcode) == ir::OpClass::atomic &&
                                 type_of(module, access.id(0)).pointee().is_integer();
  const bool is_understood =
      access.is(Op::OpLoad) || is_integer_atomic || is_float32_atomic(access) ||
      (access.is(Op::OpStore) && !is_workgroup_pointer(module, access.id(1)));
  return is_understood && has_known_roots(module, access.id(0));
}

std::string obstacle_to_moving(Module& module, const Instruction& variable) {
  if (!is_transferable(Type(module, variable.type).pointee())) {
    return describe(variable) + " holds a type whose layout only the driver knows";
  }
  for (const Id pointer : pointers_into(module, variable.result())) {
    if (pointer != variable.result() && !is_traceable(module.definition(pointer))) {
      return describe(module.definition(pointer)) + " makes a pointer that cannot be followed";
    }
  }
  for (const Instruction* access : accesses_to(module, variable.result())) {
    if (!can_redirect(module, *access)) {
      return describe(*access) + " uses a pointer in a way that cannot be redirected";
    }
  }
  return "";
}

// Labels each variable with the index of one in its group.
std::vector<size_t> label_groups(Module& module, std::span<Instruction* const> variables) {
  std::vector<size_t> labels(variables.size());
  std::iota(labels.begin(), labels.end(), size_t{0});
  std::unordered_map<Id, size_t> first_to_reach;
  for (size_t i = 0; i < variables.size(); ++i) {
    std::vector<Id> reached = pointers_into(module, variables[i]->result());
    for (const Instruction* access : accesses_to(module, variables[i]->result())) {
      if (compares_pointers(*access)) {
        reached.push_back(access->result());
      }
    }
    if (is_workgroup_block(module, *variables[i])) {
      reached.push_back(Id::none);
    }
    for (const Id id : reached) {
      const size_t joined = labels[first_to_reach.try_emplace(id, i).first->second];
      if (const size_t own = labels[i]; own != joined) {
        std::ranges::replace(labels, own, joined);
      }
    }
  }
  return labels;
}

void add_to_group(Module& module, VariableGroup& group, Instruction& variable) {
  group.variables.push_back({&variable});
  for (Instruction* access : accesses_to(module, variable.result())) {
    if (group.variables.size() == 1 || std::ranges::count(group.accesses, access) == 0) {
      group.accesses.push_back(access);
    }
  }
  if (group.obstacle.empty()) {
    group.obstacle = obstacle_to_moving(module, variable);
  }
  if (!group.obstacle.empty()) {
    return;
  }
  const bool is_block = is_workgroup_block(module, variable);
  group.rule = is_block ? Layout::Rule::decorated : Layout::Rule::packed;
  const uint32_t offset = is_block ? 0 : types::round_up(group.bytes, sizeof(uint64_t));
  const uint32_t size = Layout(group.rule).size({Type(module, variable.type).pointee()});
  group.variables.back().offset = offset;
  group.bytes = std::max(group.bytes, types::round_up(offset + size, word_bytes));
}

class Redirection {
 public:
  Redirection(Module& module, const VariableGroup& group, const WordStorage& storage,
              const Target& target)
      : addresses_(module, group.rule, group.variables), storage_(storage), target_(target) {}

  std::optional<Value> repeat(Builder& b, const Instruction& access) const {
    const Address address = addresses_.of(access.id(0));
    if (access.is(Op::OpLoad)) {
      return transfer(access, 1).load(b, address);
    }
    if (access.is(Op::OpStore)) {
      transfer(access, 2).store(address, b.value(access.id(1)));
      return std::nullopt;
    }
    const Value offset = b.value(address.offset);
    if (compares_pointers(access)) {
      return compare(access, offset, b.value(addresses_.of(access.id(1)).offset));
    }
    if (is_float32_atomic(access)) {
      return repeat_float_atomic(access, {storage_.pointer(offset, b.uint()), offset}, target_);
    }
    return repeat_integer_atomic(access,
                                 storage_.pointer(offset, b.uint(address.shape.type.width())));
  }

 private:
  Transfer transfer(const Instruction& access, size_t first_memory_operand) const {
    return {storage_, addresses_.layout(),
            MemoryOperands(access, first_memory_operand).aligned_to(0)};
  }

  Value compare(const Instruction& comparison, Value left, Value right) const {
    if (!comparison.is(Op::OpPtrDiff)) {
      return comparison.is(Op::OpPtrEqual) ? left == right : left != right;
    }
    Builder& b = left.builder();
    const uint32_t stride = std::max(addresses_.stride_of(comparison.id(0)), 1U);
    return convert(bitcast(left - right, b.sint()) / stride, Type(b.module(), comparison.type));
  }

  // The opcode says whether it is signed, so the type need not.
  static std::optional<Value> repeat_integer_atomic(const Instruction& atomic, Value pointer) {
    Builder& b = pointer.builder();
    const Type integer = pointer.type().pointee();
    const size_t first_value = atomic.is(Op::OpAtomicCompareExchange) ? 4 : 3;
    std::vector<ir::Operand> operands = {pointer};
    for (size_t i = 1; i < atomic.operands.size(); ++i) {
      const Value operand = b.value(atomic.id(i));
      operands.emplace_back(i < first_value ? operand : bitcast(operand, integer));
    }
    if (atomic.is(Op::OpAtomicStore)) {
      b.emit(atomic.opcode, operands);
      return std::nullopt;
    }
    return b.emit(atomic.opcode, integer, operands);
  }

  Addresses addresses_;
  const WordStorage& storage_;
  const Target& target_;
};

}  // namespace

bool VariableGroup::is_zero_initialized() const {
  return std::ranges::any_of(
      variables, [](const PlacedVariable& placed) { return placed.variable->operands.size() > 1; });
}

std::vector<VariableGroup> group_workgroup_variables(Module& module) {
  inline_pointer_calls(module, spv::StorageClass::Workgroup);
  types::split_memory_copies(module);
  const std::vector<Instruction*> variables =
      workgroup_variables(module, module.entry_points.front());
  const std::vector<size_t> labels = label_groups(module, variables);
  std::vector<VariableGroup> groups(variables.size());
  uint64_t total = 0;
  for (size_t i = 0; i < variables.size(); ++i) {
    total += size_of_workgroup_variable(module, *variables[i]).value_or(0);
    if (total > most_workgroup_bytes) {
      throw ir::LimitError("its workgroup variables take more than 16 MiB");
    }
    add_to_group(module, groups[labels[i]], *variables[i]);
  }
  std::erase_if(groups, [](const VariableGroup& group) { return group.variables.empty(); });
  return groups;
}

void relocate(Module& module, const VariableGroup& group, const WordStorage& storage,
              const Target& target) {
  const Redirection redirection(module, group, storage, target);
  for (Instruction* access : group.accesses) {
    const Id first_new_id{module.header.id_bound};
    Builder b = Builder::before(*access);
    replace_or_remove(*access, redirection.repeat(b, *access), first_new_id);
  }

  // What still uses the old pointers makes more of them, or is debug information.
  std::set<Instruction*> leftovers;
  std::vector<Instruction*> variables;
  for (const PlacedVariable& placed : group.variables) {
    variables.push_back(placed.variable);
    for (const Id pointer : pointers_into(module, placed.variable->result())) {
      std::ranges::copy(module.users(pointer), std::inserter(leftovers, leftovers.end()));
    }
  }
  for (Instruction* leftover : leftovers) {
    if (leftover->block()) {
      module.remove(*leftover);
    }
  }
  // An unused block must go too, since blocks and plain variables cannot be mixed.
  for (Instruction& global : module.globals) {
    if (group.rule == Layout::Rule::decorated && global.is(Op::OpVariable) &&
        is_workgroup_pointer(module, global.result()) && is_workgroup_block(module, global) &&
        std::ranges::count(variables, &global) == 0) {
      variables.push_back(&global);
    }
  }
  remove_globals(module, variables);
}

}  // namespace downshift::passes::words
