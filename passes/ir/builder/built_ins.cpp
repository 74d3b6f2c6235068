#include "passes/ir/builder/built_ins.h"

#include <algorithm>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/entry_points.h"

namespace downshift::ir {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::ExecutionModel;
using spv::Op;

bool is_input_variable(const Instruction* global) {
  return global != nullptr && global->is(Op::OpVariable) &&
         global->literal<spv::StorageClass>(0) == spv::StorageClass::Input;
}

std::optional<BuiltIn> built_in_of(const Decorations& decorations) {
  return decorations.get<BuiltIn>(Decoration::BuiltIn);
}

// Where in an input variable a built-in is.
struct Home {
  std::optional<uint32_t> member;  // If the variable is a block.
};

std::optional<Home> find_in(Module& module, Id variable, BuiltIn built_in) {
  if (!is_input_variable(module.find(variable))) {
    return std::nullopt;
  }
  if (built_in_of(Decorations(module, variable)) == built_in) {
    return Home{};
  }
  const Type block = type_of(module, variable).pointee();
  for (uint32_t i = 0; block.is(Op::OpTypeStruct) && i < block.element_count(); ++i) {
    if (built_in_of(Decorations(module, block.id()).member(i)) == built_in) {
      return Home{i};
    }
  }
  return std::nullopt;
}

// Ray tracing can move an invocation to another subgroup, so these must be read afresh each time.
bool is_volatile(BuiltIn built_in, ExecutionModel model) {
  const bool can_repack =
      model == ExecutionModel::RayGenerationKHR || model == ExecutionModel::ClosestHitKHR ||
      model == ExecutionModel::MissKHR || model == ExecutionModel::IntersectionKHR ||
      model == ExecutionModel::CallableKHR;
  const bool is_mask = built_in >= BuiltIn::SubgroupEqMask && built_in <= BuiltIn::SubgroupLtMask;
  return can_repack && (is_mask || built_in == BuiltIn::SubgroupSize ||
                        built_in == BuiltIn::SubgroupLocalInvocationId);
}

// Rewrites the reads of the variables that hold one built-in. A block cannot lose a member, so it
// is dissolved: its other built-ins get variables of their own.
class Replacement {
 public:
  Replacement(Module& module, BuiltIn built_in, FunctionRef<Value(Builder&)> compute)
      : module_(module), built_in_(built_in), compute_(compute) {}

  Change run() {
    std::vector<Instruction*> variables;
    for (Instruction& global : module_.globals) {
      if (find_in(module_, global.result(), built_in_)) {
        variables.push_back(&global);
      }
    }
    // Out of the interfaces first, so that `compute` cannot find them.
    for (const Instruction* variable : variables) {
      for (EntryPoint& entry_point : module_.entry_points) {
        std::erase(entry_point.interface, variable->result());
      }
    }
    const Module::PassScope scope(module_);
    for (const Instruction* variable : variables) {
      replace_reads(*variable);
      // Even unused, a decorated member asks for the built-in's capability.
      const Type root = Type(module_, variable->type).pointee();
      for (uint32_t i = 0; root.is(Op::OpTypeStruct) && i < root.element_count(); ++i) {
        Decorations(module_, root.id()).member(i).remove(Decoration::BuiltIn);
      }
    }
    if (variables.empty()) {
      return Change::unchanged;
    }
    remove_globals(module_, variables);
    return Change::changed;
  }

 private:
  void replace_reads(const Instruction& variable) {
    const std::vector<Id> pointers = pointers_into(module_, variable.result());
    for (const Id pointer : pointers) {
      if (&access_root(module_, pointer) != &variable) {
        throw_unfollowable(module_.definition(pointer));
      }
    }
    for (Instruction* access : accesses_to(module_, variable.result())) {
      const Id first_new_id{module_.header.id_bound};
      if (!access->block()) {
        continue;  // Debug information, which remove_globals() updates.
      }
      Builder b = Builder::before(*access);
      if (access->is(Op::OpLoad)) {
        replace(*access, read(b, access->id(0)), first_new_id);
      } else if (access->is(Op::OpCopyMemory)) {
        access->become(Op::OpStore, {access->id(0), read(b, access->id(1))});
      } else {
        throw_unfollowable(*access);
      }
    }
    for (const Id pointer : std::span(pointers).subspan(1)) {
      module_.remove(module_.definition(pointer));
    }
  }

  [[noreturn]] void throw_unfollowable(const Instruction& instruction) const {
    throw Error(describe(instruction) + " uses a pointer to the built-in " +
                spv::BuiltInToString(built_in_) + " in a way that cannot be followed");
  }

  Value read(Builder& b, Id pointer) const {
    const AccessPath path = access_path(module_, pointer);
    const Type root = Type(module_, path.root->type).pointee();
    const bool is_block = root.is(Op::OpTypeStruct);
    const auto whole = [&](BuiltIn built_in, Type type) {
      return built_in == built_in_ ? bitcast(compute_(b), type) : load_built_in(b, built_in, type);
    };
    const auto member = [&](uint32_t index) {
      const auto built_in = built_in_of(Decorations(module_, root.id()).member(index));
      if (!built_in) {
        throw Error(to_string(root.definition()) + " mixes built-ins with other members");
      }
      return whole(*built_in, root.element(index));
    };

    std::span<const Id> indices = path.indices;
    if (is_block && indices.empty()) {
      return b.construct(root, member);
    }
    Value value = is_block ? member(static_cast<uint32_t>(b.value(indices[0]).known().value_or(0)))
                           : whole(built_in_, root);
    for (Id index : indices.subspan(is_block ? 1 : 0)) {
      value = value[b.value(index)];
    }
    return value;
  }

  Module& module_;
  BuiltIn built_in_;
  FunctionRef<Value(Builder&)> compute_;
};

}  // namespace

Value built_in_pointer(Builder& b, BuiltIn built_in, Type type) {
  Module& module = b.module();
  EntryPoint& entry_point = b.entry_point();
  for (Id variable : entry_point.interface) {
    if (const auto home = find_in(module, variable, built_in)) {
      return home->member ? access(b.value(variable), {*home->member}) : b.value(variable);
    }
  }

  constexpr auto storage = spv::StorageClass::Input;
  const Id variable = module.add_global(Op::OpVariable, type.pointer(storage).id(), {storage});
  const Decorations decorations(module, variable);
  decorations.add(Decoration::BuiltIn, {built_in});
  if (entry_point.model == ExecutionModel::Fragment && !type.is_float() && !type.is_bool()) {
    decorations.add(Decoration::Flat);
  }
  if (is_volatile(built_in, entry_point.model) && !module.uses_vulkan_memory_model()) {
    decorations.add(Decoration::Volatile);
  }
  set_name(module, variable, spv::BuiltInToString(built_in));
  return b.global_variable(variable);
}

Value load_built_in(Builder& b, BuiltIn built_in, Type type) {
  const Value pointer = built_in_pointer(b, built_in, type);
  if (is_volatile(built_in, b.entry_point().model) && b.module().uses_vulkan_memory_model()) {
    const Type declared = pointer.type().pointee();
    return bitcast(b.emit(Op::OpLoad, declared, {pointer, spv::MemoryAccessMask::Volatile}), type);
  }
  return bitcast(load(pointer), type);
}

bool declares_built_in(Module& module, BuiltIn built_in) {
  return std::ranges::any_of(module.globals, [&](const Instruction& global) {
    return find_in(module, global.result(), built_in).has_value();
  });
}

Change replace_built_in(Module& module, BuiltIn built_in, FunctionRef<Value(Builder&)> compute) {
  return Replacement(module, built_in, compute).run();
}

}  // namespace downshift::ir
