#include "passes/poison/memory.h"

#include <algorithm>

#include "passes/checks/workgroup_shadow.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/decorations.h"
#include "passes/poison/pattern.h"

namespace downshift::passes::poison {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Op;
using spv::StorageClass;

void fill(Value pointer);

void fill_elements(Value array, Value first, Value step) {
  Builder& b = array.builder();
  const Value length = to_index(b.value(array.type().pointee().definition().id(1)));
  b.while_loop(
      {first}, [&](ir::Values index) { return index[0] < length; },
      [&](ir::Values index) {
        fill(access(array, {index[0]}));
        return std::vector{index[0] + step};
      });
}

void fill(Value pointer) {
  Builder& b = pointer.builder();
  const Type type = pointer.type().pointee();
  if (type.is(Op::OpTypeArray)) {
    fill_elements(pointer, b.u32(0), b.u32(1));
  } else if (type.is(Op::OpTypeStruct, Op::OpTypeMatrix)) {
    for (uint32_t part = 0; part < type.element_count(); ++part) {
      fill(access(pointer, {part}));
    }
  } else if (type.scalar().is_scalar()) {
    checks::store_shared(pointer, poison_of(b, type));
  }
}

// The invocations share out the elements of each outermost array, and the first fills the rest.
void fill_cooperatively(Value pointer) {
  Builder& b = pointer.builder();
  const Type type = pointer.type().pointee();
  if (type.is(Op::OpTypeStruct)) {
    for (uint32_t member = 0; member < type.element_count(); ++member) {
      fill_cooperatively(access(pointer, {member}));
    }
    return;
  }
  const Value invocation = local_index(b);
  if (type.is(Op::OpTypeArray)) {
    fill_elements(pointer, invocation, local_count(b));
  } else {
    b.if_then(invocation == 0, [&] { fill(pointer); });
  }
}

bool has_initializer(const Instruction* variable) {
  return variable->operands.size() > 1;
}

std::vector<Instruction*> unset_workgroup_variables(ir::Module& module,
                                                    const ir::EntryPoint& entry_point) {
  std::vector<Instruction*> variables = workgroup_variables(module, entry_point);
  // Blocks overlap, so one's initializer sets the others too.
  if (std::ranges::any_of(variables, [&](const Instruction* one) {
        return has_initializer(one) && is_workgroup_block(module, *one);
      })) {
    return {};
  }
  std::erase_if(variables, has_initializer);
  return variables;
}

bool is_own_output(const Instruction& variable, const ir::EntryPoint& entry_point) {
  using enum spv::ExecutionModel;
  ir::Module& module = variable.module();
  const spv::ExecutionModel model = entry_point.model;
  const Type type = Type(module, variable.type).pointee();
  return (model == Vertex || model == TessellationEvaluation || model == Geometry ||
          model == Fragment) &&
         std::ranges::count(entry_point.interface, variable.result()) != 0 &&
         !ir::Decorations(module, variable.result()).has(spv::Decoration::BuiltIn) &&
         !ir::Decorations(module, type.id()).member(0).has(spv::Decoration::BuiltIn);
}

bool is_used_by(const Instruction& variable, const ir::EntryPoint& entry_point) {
  return std::ranges::any_of(
      variable.module().users(variable.result()), [&](const Instruction* user) {
        return user->block() != nullptr && user->block()->function().entry_point == &entry_point;
      });
}

// Those whose life begins with a call of `function`.
std::vector<const Instruction*> unset_variables_of(const ir::Function& function) {
  std::vector<const Instruction*> variables;
  for (const Instruction& local : function.entry_block()) {
    if (local.is(Op::OpVariable)) {
      variables.push_back(&local);
    }
  }
  if (const ir::EntryPoint& entry_point = *function.entry_point;
      entry_point.function == function.id()) {
    for (const Instruction& global : function.module().globals) {
      const auto storage =
          global.is(Op::OpVariable) ? global.literal<StorageClass>(0) : StorageClass::Max;
      if ((storage == StorageClass::Private && is_used_by(global, entry_point)) ||
          (storage == StorageClass::Output && is_own_output(global, entry_point))) {
        variables.push_back(&global);
      }
    }
  }
  std::erase_if(variables, has_initializer);
  return variables;
}

}  // namespace

ir::Change poison_workgroup_memory(ir::Module& module) {
  ir::Change change = ir::Change::unchanged;
  for (const ir::EntryPoint& entry_point : module.entry_points) {
    const std::vector<Instruction*> variables = unset_workgroup_variables(module, entry_point);
    if (variables.empty()) {
      continue;
    }
    Builder b = Builder::at_start(module.function(entry_point.function).entry_block());
    for (const Instruction* variable : variables) {
      fill_cooperatively(b.value(variable->result()));
    }
    checks::workgroup_barrier(b);
    change = ir::Change::changed;
  }
  return change;
}

ir::Change poison_variables(ir::Module& module) {
  ir::Change change = ir::Change::unchanged;
  for (const ir::Function& function : module.functions) {
    Builder b = Builder::at_start(function.entry_block());
    for (const Instruction* variable : unset_variables_of(function)) {
      fill(b.value(variable->result()));
      change = ir::Change::changed;
    }
  }
  return change;
}

}  // namespace downshift::passes::poison
