#include "passes/ir/transform/globals.h"

#include <algorithm>
#include <utility>

namespace downshift::ir {
namespace {

using spv::Op;

template <typename Visit>
void for_each_reference(const Instruction& instruction, const Visit& visit) {
  if (instruction.type != Id::none) {
    visit(instruction.type);
  }
  for (Operand operand : instruction.operands) {
    if (operand.is_id()) {
      visit(operand.id());
    }
  }
}

}  // namespace

void sort_globals(Module& module) {
  std::vector<bool> is_waiting(module.header.id_bound);
  const auto waiting = [&](Id id) { return is_waiting[static_cast<size_t>(id)]; };
  for (const Instruction& global : module.globals) {
    waiting(global.result()) = global.result() != Id::none;
  }

  List<Instruction> sorted;
  std::vector<Instruction*> path;
  while (!module.globals.empty()) {
    if (path.empty()) {
      path.push_back(module.globals.first());
    }
    Instruction& global = *path.back();
    waiting(global.result()) = false;
    if (global.is(Op::OpTypeForwardPointer)) {
      waiting(global.id(0)) = false;
    }
    const size_t length = path.size();
    if (!global.is(Op::OpExtInstWithForwardRefsKHR)) {
      for_each_reference(global, [&](Id id) {
        if (path.size() == length && waiting(id)) {
          path.push_back(module.find(id));
        }
      });
    }
    if (path.size() == length) {
      module.globals.remove(global);
      sorted.push_back(global);
      path.pop_back();
    }
  }
  module.globals = sorted;
}

void remove_unused_types(Module& module) {
  std::vector<bool> is_used(module.header.id_bound);
  const auto mark = [&](const Instruction& instruction) {
    for_each_reference(instruction, [&](Id id) { is_used[static_cast<size_t>(id)] = true; });
  };
  for (Function& function : module.functions) {
    std::ranges::for_each(function.head, mark);
    for_each_instruction(function, mark);
  }
  std::ranges::for_each(module.trailer, mark);
  // These are the only ones that refer to what comes after them.
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpTypeForwardPointer, Op::OpExtInstWithForwardRefsKHR)) {
      mark(global);
    }
  }

  for (Instruction* next = module.globals.last(); next;) {
    Instruction& global = *std::exchange(next, next->previous());
    if (global.is(Op::OpTypePointer, Op::OpTypeArray, Op::OpTypeRuntimeArray, Op::OpTypeStruct) &&
        !is_used[static_cast<size_t>(global.result())]) {
      module.remove(global);
    } else {
      mark(global);
    }
  }
}

}  // namespace downshift::ir
