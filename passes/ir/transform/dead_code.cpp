#include "passes/ir/transform/dead_code.h"

#include <algorithm>
#include <utility>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/grammar.h"

namespace downshift::ir {
namespace {

using spv::Op;

// The local variable that `instruction` stores to, or null.
const Instruction* local_written_by(const Instruction& instruction) {
  if (!instruction.is(Op::OpStore)) {
    return nullptr;
  }
  const Instruction& root = access_root(instruction.module(), instruction.id(0));
  return root.is(Op::OpVariable) && root.block() ? &root : nullptr;
}

// Marks from the instructions with effects. A store to a local counts once the local is live.
void mark_live(Function& function) {
  const Module& module = function.module();
  std::vector<const Instruction*> pending;
  std::unordered_map<const Instruction*, std::vector<Instruction*>> stores;
  const auto mark = [&](Instruction* instruction) {
    if (instruction->block() && !instruction->is(Op::OpLabel) &&
        !std::exchange(instruction->is_marked, true)) {
      pending.push_back(instruction);
    }
  };

  for_each_instruction(function, [&](Instruction& instruction) {
    if (const Instruction* local = local_written_by(instruction)) {
      stores[local].push_back(&instruction);
    } else if (has_side_effects(instruction) && !is_debug_info(instruction)) {
      mark(&instruction);
    }
  });
  while (!pending.empty()) {
    const Instruction* next = pending.back();
    pending.pop_back();
    for (Operand operand : next->operands) {
      if (operand.is_id()) {
        mark(&module.definition(operand.id()));
      }
    }
    if (next->is(Op::OpVariable)) {
      std::ranges::for_each(stores[next], mark);
    }
  }
}

Change remove_unused_functions(Module& module) {
  Change change = Change::unchanged;
  std::vector<Id> pending;
  for (const Function& function : module.functions) {
    pending.push_back(function.id());
  }
  while (!pending.empty()) {
    const Id id = pending.back();
    pending.pop_back();
    if (module.find(id) == nullptr || !module.users(id).empty() ||
        std::ranges::count(module.entry_points, id, &EntryPoint::function) != 0) {
      continue;
    }
    for_each_instruction(module.function(id), [&](const Instruction& call) {
      if (call.is(Op::OpFunctionCall)) {
        pending.push_back(call.id(0));
      }
    });
    module.remove(module.function(id));
    change = Change::changed;
  }
  return change;
}

}  // namespace

Change remove_dead_code(Function& function) {
  Module& module = function.module();
  mark_live(function);
  Change change = Change::unchanged;
  std::vector<Instruction*> debug_info;
  for_each_instruction(function, [&](Instruction& instruction) {
    const bool is_live = std::exchange(instruction.is_marked, false);
    if (is_debug_info(instruction)) {
      debug_info.push_back(&instruction);
    } else if (!is_live) {
      module.remove(instruction);
      change = Change::changed;
    }
  });
  for (Instruction* instruction : debug_info) {
    if (std::ranges::any_of(instruction->operands, [&](Operand operand) {
          return operand.is_id() && !module.find(operand.id());
        })) {
      module.remove(*instruction);
    }
  }
  return change;
}

Change remove_dead_code(Module& module) {
  Change change = remove_unused_functions(module);
  for (Function& function : module.functions) {
    change |= remove_dead_code(function);
  }
  return change;
}

void remove_if_dead(Instruction& instruction) {
  Module& module = instruction.module();
  std::vector<Instruction*> pending = {&instruction};
  while (!pending.empty()) {
    Instruction& next = *pending.back();
    pending.pop_back();
    if (next.block() == nullptr || has_side_effects(next) || !module.users(next.result()).empty()) {
      continue;
    }
    module.remove(next);
    for (Operand operand : next.operands) {
      if (Instruction* source = operand.is_id() ? module.find(operand.id()) : nullptr) {
        pending.push_back(source);
      }
    }
  }
}

}  // namespace downshift::ir
