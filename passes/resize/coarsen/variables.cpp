#include "passes/resize/coarsen/variables.h"

#include <algorithm>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/resize/coarsen/storable.h"

namespace downshift::passes::resize {
namespace {

using spv::StorageClass;

bool derives_pointer(const Instruction& instruction) {
  return is_access_chain(instruction) || instruction.is(Op::OpCopyObject);
}

// The users of a variable, and of the pointers into it.
std::vector<Instruction*> accesses_of(const Instruction& variable) {
  std::vector<Instruction*> found = variable.module().users(variable.result());
  for (size_t i = 0; i < found.size(); ++i) {
    if (derives_pointer(*found[i])) {
      const std::vector<Instruction*> more = variable.module().users(found[i]->result());
      found.insert(found.end(), more.begin(), more.end());
    }
  }
  std::erase_if(found, [](const Instruction* user) { return user->block() == nullptr; });
  return found;
}

void move_pointers_to(StorageClass storage, const Instruction& variable) {
  for (Instruction* user : accesses_of(variable)) {
    if (derives_pointer(*user)) {
      user->type = Type(variable.module(), user->type).pointee().pointer(storage).id();
    }
  }
}

std::vector<Instruction*> private_variables(Module& module, const Slots& slots) {
  std::vector<Instruction*> variables;
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpVariable) && global.literal<StorageClass>(0) == StorageClass::Private &&
        !slots.owns(global.result())) {
      variables.push_back(&global);
    }
  }
  return variables;
}

// The constant that is all that is ever written to the variable.
std::optional<Id> only_content(const Instruction& variable) {
  std::optional<Id> content;
  if (variable.operands.size() > 1) {
    content = variable.id(1);
  }
  for (const Instruction* user : accesses_of(variable)) {
    if (user->is(Op::OpStore) && user->id(0) == variable.result() &&
        is_constant(variable.module(), user->id(1)) &&
        content.value_or(user->id(1)) == user->id(1)) {
      content = user->id(1);
    } else if (!user->is(Op::OpLoad) && !derives_pointer(*user)) {
      return std::nullopt;
    }
  }
  return content;
}

Id add_slot_array(const Instruction& variable, uint32_t slots) {
  Module& module = variable.module();
  const Type array = Type(module, variable.type).pointee().array(slots);
  std::vector<ir::Operand> operands = {StorageClass::Private};
  if (variable.operands.size() > 1) {
    operands.emplace_back(
        constant_composite(array, std::vector<ir::Operand>(slots, variable.id(1))));
  }
  const Id id =
      module.add_global(Op::OpVariable, array.pointer(StorageClass::Private).id(), operands);
  ir::Decorations(module, variable.result()).copy_to({module, id});
  return id;
}

// Only a whole variable may be passed to a function.
void pass_by_copy(Builder& b, Instruction& call, size_t operand) {
  const Value element = b.value(call.id(operand));
  const Value copy = b.local_variable(element.type().pointee());
  store(copy, load(element));
  call.set_operand(operand, copy);
  b.move_to(*call.block(), call.next());
  store(element, load(copy));
}

void index_by_slot(Instruction& variable, const Slots& slots) {
  const Id array = add_slot_array(variable, slots.shape().slots());
  move_pointers_to(StorageClass::Private, variable);
  for (Instruction* user : variable.module().users(variable.result())) {
    for (size_t i = 0; user->block() && i < user->operands.size(); ++i) {
      if (user->operands[i] != ir::Operand(variable.result())) {
        continue;
      }
      Builder b = Builder::before(*user);
      user->set_operand(i, access(b.global_variable(array), {slots.number(b)}));
      if (user->is(Op::OpFunctionCall)) {
        pass_by_copy(b, *user, i);
      }
    }
  }
}

// Returns the copy, which is filled as the blocks begin and written back as they end.
Instruction& work_on_copy(const Instruction& variable, BlockRange blocks, const Layout& layout) {
  Module& module = variable.module();
  Builder b = Builder::at_start(layout[blocks.begin]);
  const Value original = b.value(variable.result());
  const Value copy = b.local_variable(original.type().pointee());
  ir::Decorations(module, original.id()).copy_to({module, copy.id()});
  for (Instruction* user : module.users(original.id())) {
    if (user->block() && blocks.contains(layout.position_of(*user))) {
      user->map_ids([&](Id id) { return id == original.id() ? copy.id() : id; });
    }
  }
  store(copy, load(original));
  Block& last = layout[blocks.end - 1];
  b.move_to(last, &last.terminator());
  store(original, load(copy));
  return module.definition(copy.id());
}

}  // namespace

void localize_private_variables(Function& entry, const Slots& slots) {
  Module& module = entry.module();
  std::vector<Instruction*> variables = private_variables(module, slots);
  std::erase_if(variables, [&](const Instruction* variable) {
    return std::ranges::any_of(accesses_of(*variable), [&](const Instruction* user) {
      return &user->block()->function() != &entry;
    });
  });
  Builder b = Builder::at_start(entry.entry_block());
  for (const Instruction* variable : variables) {
    const Value local = b.local_variable(Type(module, variable->type).pointee());
    if (variable->operands.size() > 1) {
      module.definition(local.id()).add_operands({variable->id(1)});
    }
    ir::Decorations(module, variable->result()).copy_to({module, local.id()});
    move_pointers_to(StorageClass::Function, *variable);
    for (Instruction* user : module.users(variable->result())) {
      if (user->block()) {
        user->map_ids([&](Id id) { return id == variable->result() ? local.id() : id; });
      }
    }
  }
  remove_globals(module, variables);
}

void share_constant_tables(Function& entry, Sharing& sharing) {
  for (Instruction& variable : entry.entry_block()) {
    const std::optional<Id> content =
        variable.is(Op::OpVariable) ? only_content(variable) : std::nullopt;
    if (content) {
      sharing.share(variable);
    }
  }
}

Storage storage_in_loop(const Instruction& variable, const Unit& unit, const Layout& layout,
                        const Sharing& sharing, const Shape& shape) {
  // As many as a kernel keeps in registers, and as many as are worth moving to save on indexing.
  constexpr uint32_t most_in_registers = 64;
  constexpr uint32_t most_in_memory = 4;
  constexpr uint32_t most_carried = 128;  // In all slots. Compile time grows with its square.
  const std::vector<Instruction*> accesses = accesses_of(variable);
  const auto is_inside = [&](const Instruction* user) {
    return unit.blocks.contains(layout.position_of(*user));
  };
  if (!unit.is_in_loop && variable.operands.size() == 1 &&
      std::ranges::all_of(accesses, is_inside)) {
    return Storage::reused;
  }

  // A shared index is often the counter of a loop that the driver will unroll.
  const auto has_varying_index = [&](const Instruction* user) {
    return derives_pointer(*user) &&
           std::ranges::any_of(user->operands_from(1), [&](ir::Operand index) {
             Module& module = variable.module();
             return shape.unrolls_loops ? !sharing.is_shared(module.definition(index.id()))
                                        : !is_constant(module, index.id());
           });
  };
  const Type type = Type(variable.module(), variable.type).pointee();
  const uint32_t most =
      std::ranges::any_of(accesses, has_varying_index) ? most_in_memory : most_in_registers;
  if (scalars_in(type) > most || innermost(type).is(Op::OpTypeRayQueryKHR)) {
    return Storage::indexed;
  }
  return scalars_in(type) * shape.slots() <= most_carried ? Storage::carried : Storage::swapped;
}

void index_variables_by_slot(const Layout& layout, std::span<const Unit> units, Sharing& sharing,
                             const Slots& slots) {
  Module& module = layout[0].function().module();
  std::vector<Instruction*> privates = private_variables(module, slots);
  std::erase_if(privates, [](const Instruction* one) { return only_content(*one).has_value(); });
  for (Instruction* variable : privates) {
    index_by_slot(*variable, slots);
  }
  remove_globals(module, privates);

  // Swapping changes where a variable is used, so every decision comes before it.
  std::vector<std::pair<Instruction*, BlockRange>> swapped;
  std::vector<Instruction*> indexed;
  for (const Unit& unit : units) {
    if (unit.copies == slots.shape().slots()) {
      continue;
    }
    for (Instruction* variable : interface_of(unit.blocks, layout, sharing).variables) {
      const Storage storage = storage_in_loop(*variable, unit, layout, sharing, slots.shape());
      if (storage == Storage::swapped) {
        swapped.emplace_back(variable, unit.blocks);
      }
      if (storage == Storage::swapped || storage == Storage::indexed) {
        indexed.push_back(variable);
      }
    }
  }
  for (const auto& [variable, blocks] : swapped) {
    sharing.share(work_on_copy(*variable, blocks, layout));
  }
  for (Instruction* variable : indexed) {
    if (!variable->is_removed()) {
      index_by_slot(*variable, slots);
      module.remove(*variable);
    }
  }
}

}  // namespace downshift::passes::resize
