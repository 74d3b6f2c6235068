// Inlining gives instructions new ids, and not all have one. So each is first preceded by a mark,
// an OpNop that numbers its provenance and is copied along with it.

#include "passes/checks/flatten.h"

#include <algorithm>

#include "passes/checks/access_kind.h"
#include "passes/checks/scalars.h"
#include "passes/ir/analysis/calls.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/ir/transform/inline.h"
#include "passes/ir/transform/promote_locals.h"

namespace downshift::passes::checks {
namespace {

constexpr uint64_t max_inlined_instructions = 200'000;

Location location_after(const Instruction& debug) {
  const auto found = debug.next() ? location_of(*debug.next()) : std::nullopt;
  if (!found) {
    return {};
  }
  return {.file = found->file,
          .line = found->line,
          .column = debug.is(Op::OpLine) ? debug.literal(2) : 0};
}

bool is_local_variable(const Instruction& instruction) {
  return instruction.is(Op::OpVariable) && instruction.block() != nullptr;
}

}  // namespace

bool FlatFunction::is_feasible(ir::Function& function) {
  std::unordered_map<Id, uint64_t> sizes;
  for (ir::Function* callee : callees_first(function)) {
    uint64_t size = 0;
    for_each_instruction(*callee, [&](const Instruction& instruction) {
      size += instruction.is(Op::OpFunctionCall) ? sizes[instruction.id(0)] : 1;
    });
    sizes[callee->id()] = size;
    if (size > max_inlined_instructions) {
      return false;
    }
  }
  return true;
}

FlatFunction::FlatFunction(ir::Function& function, const Names& names) : function_(function) {
  const std::vector<ir::Function*> functions = callees_first(function);
  for (ir::Function* one : functions) {
    mark(*one, names);
    declare_locals(*one, names);
  }
  inline_calls(function, [](const Instruction&) { return true; });
  read_marks();
  for (ir::Function* one : functions) {
    for_each_instruction(*one, [&](Instruction& instruction) {
      if (instruction.is(Op::OpNop)) {
        function.module().remove(instruction);
      }
    });
  }
  promote();
  remove_dead_code(function.module());
}

void FlatFunction::mark(Instruction& position, Op opcode, Provenance provenance) {
  Builder::before(position).emit(Op::OpNop, {static_cast<ir::Literal>(marked_.size())});
  marked_.push_back({opcode, std::move(provenance)});
}

void FlatFunction::mark(ir::Function& function, const Names& names) {
  Module& module = function.module();
  Location line;
  for_each_instruction(function, [&](Instruction& instruction) {
    if (instruction.is(Op::OpLine, Op::OpNoLine) || is_debug_info(instruction)) {
      line = location_after(instruction);
      return;
    }
    if (instruction.is(Op::OpNop)) {
      module.remove(instruction);
      return;
    }
    if (instruction.is(Op::OpPhi, Op::OpVariable, Op::OpUntypedVariableKHR, Op::OpSelectionMerge,
                       Op::OpLoopMerge)) {
      return;
    }
    Provenance provenance{line};
    provenance.location.instruction = to_string(instruction);
    if (instruction.result() == Id::none && !instruction.operands.empty() &&
        instruction.operands[0].is_id()) {
      provenance.location.instruction += ' ' + to_string(instruction.id(0));
    }
    if (access_kind(instruction) || instruction.is(Op::OpImageTexelPointer)) {
      const AccessPath path = access_path(module, instruction.id(0));
      provenance.variable = names.of(path.root->result());
      provenance.access = names.of_element(provenance.variable, path, path.indices.size());
    }
    Instruction* merge = instruction.is_terminator() ? instruction.block()->merge() : nullptr;
    mark(merge ? *merge : instruction, instruction.opcode, std::move(provenance));
  });
}

// A variable is unset anew at each call, which inlining would otherwise lose.
void FlatFunction::declare_locals(ir::Function& function, const Names& names) {
  Block& entry = function.entry_block();
  Instruction& start = *entry.first_ordinary();
  for (const Instruction* local = entry.first(); local != &start; local = local->next()) {
    if (!local->is(Op::OpVariable) || local->operands.size() > 1) {
      continue;
    }
    if (const Type type = Type(function.module(), local->type).pointee(); is_plain_data(type)) {
      const Provenance declared{.variable = names.of(local->result()), .role = Role::declaration};
      Builder b = Builder::before(start);
      mark(start, Op::OpUndef, declared);
      const Value unset = b.emit(Op::OpUndef, type, {});
      mark(start, Op::OpStore, declared);
      store(b.value(local->result()), unset);
    }
  }
}

void FlatFunction::read_marks() {
  for (const Block& block : function_.blocks) {
    Marked* latest = nullptr;
    for (const Instruction& instruction : block) {
      if (instruction.is(Op::OpNop)) {
        latest = &marked_.at(instruction.literal(0));
      } else if (latest && instruction.opcode == latest->opcode) {
        provenances_.emplace(&instruction, &latest->provenance);
      }
    }
  }
}

// Each load lives on as a copy of the value, to keep its line and its decorations.
void FlatFunction::promote() {
  Module& module = function_.module();
  std::vector<std::pair<Instruction*, Instruction*>> copies_and_loads;
  for_each_instruction(function_, [&](Instruction& read) {
    if (read.is(Op::OpLoad) && is_local_variable(access_root(module, read.id(0)))) {
      const Id loaded =
          Builder::before(read).emit(Op::OpLoad, Type(module, read.type), read.operands).id();
      copies_and_loads.emplace_back(&read, &module.definition(loaded));
      read.become(Op::OpCopyObject, {loaded});
    }
  });
  promote_locals(function_);
  for (const auto& [copy, load] : copies_and_loads) {
    if (!load->is_removed() && load->is(Op::OpLoad)) {
      copy->become(Op::OpLoad, load->operands);
      module.remove(*load);
    } else if (const auto found = provenances_.find(copy); found != provenances_.end()) {
      found->second->role = Role::read;
    }
  }
}

const Provenance& FlatFunction::provenance(const Instruction& instruction) const {
  static const Provenance unknown;
  const auto found = provenances_.find(&instruction);
  return found == provenances_.end() ? unknown : *found->second;
}

void FlatFunction::drop_declarations() const {
  Module& module = function_.module();
  for_each_instruction(function_, [&](Instruction& instruction) {
    if (provenance(instruction).role != Role::declaration) {
      return;
    }
    if (instruction.is(Op::OpStore)) {
      module.remove(instruction);
    } else if (const Id unset = instruction.result();
               std::ranges::any_of(module.users(unset), [&](const Instruction* user) {
                 return provenance(*user).role != Role::declaration;
               })) {
      instruction.become(Op::OpCopyObject, {zeros_of(Type(module, instruction.type))});
    }
  });
}

}  // namespace downshift::passes::checks
