#include "passes/ir/builder/built_ins.h"

#include <algorithm>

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
      if (const auto home = find_in(module_, global.result(), built_in_)) {
        variables.push_back(&global);
        const Type root = type_of(module_, global.result()).pointee();
        paths_.emplace(global.result(), Path{root, home->member.has_value()});
      }
    }
    if (variables.empty()) {
      return Change::unchanged;
    }

    // Out of the interfaces first, so that `compute` cannot find them.
    for (EntryPoint& entry_point : module_.entry_points) {
      std::erase_if(entry_point.interface, [&](Id id) { return paths_.contains(id); });
    }
    rewrite(module_, [&](Builder& b, Instruction& instruction) { return lower(b, instruction); });
    for (Instruction* pointer : pointers_) {
      module_.remove(*pointer);
    }
    for (Instruction* variable : variables) {
      // Even unused, a decorated member asks for the built-in's capability.
      const Type root = paths_.at(variable->result()).root;
      for (uint32_t i = 0; root.is(Op::OpTypeStruct) && i < root.element_count(); ++i) {
        Decorations(module_, root.id()).member(i).remove(Decoration::BuiltIn);
      }
    }
    remove_globals(module_, variables);
    return Change::changed;
  }

 private:
  // How a pointer leads into one of the variables.
  struct Path {
    Type root;
    bool is_block = false;
    std::vector<Id> indices;
  };

  std::optional<Value> lower(Builder& b, Instruction& instruction) {
    const auto is_ours = [&](Operand operand) {
      return operand.is_id() && paths_.contains(operand.id());
    };
    if (std::ranges::none_of(instruction.operands, is_ours)) {
      return std::nullopt;
    }

    switch (instruction.opcode) {
      case Op::OpAccessChain:
      case Op::OpInBoundsAccessChain:
      case Op::OpCopyObject: {
        Path path = path_of(instruction, 0);
        for (Operand index : instruction.operands_from(1)) {
          path.indices.push_back(index.id());
        }
        paths_.emplace(instruction.result(), std::move(path));
        pointers_.push_back(&instruction);
        return std::nullopt;
      }
      case Op::OpLoad:
        return read(b, path_of(instruction, 0));
      case Op::OpCopyMemory:
        instruction.become(Op::OpStore, {instruction.id(0), read(b, path_of(instruction, 1))});
        return std::nullopt;
      default:
        throw_unfollowable(instruction);
    }
  }

  const Path& path_of(const Instruction& instruction, size_t operand) const {
    const auto found = paths_.find(instruction.id(operand));
    return found != paths_.end() ? found->second : throw_unfollowable(instruction);
  }

  [[noreturn]] const Path& throw_unfollowable(const Instruction& instruction) const {
    throw Error(describe(instruction) + " uses a pointer to the built-in " +
                spv::BuiltInToString(built_in_) + " in a way that cannot be followed");
  }

  Value read(Builder& b, const Path& path) const {
    const Type root = path.root;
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
    if (path.is_block && indices.empty()) {
      return b.construct(root, member);
    }
    Value value = path.is_block
                      ? member(static_cast<uint32_t>(b.value(indices[0]).known().value_or(0)))
                      : whole(built_in_, root);
    for (Id index : indices.subspan(path.is_block ? 1 : 0)) {
      value = value[b.value(index)];
    }
    return value;
  }

  Module& module_;
  BuiltIn built_in_;
  FunctionRef<Value(Builder&)> compute_;
  std::unordered_map<Id, Path> paths_;
  std::vector<Instruction*> pointers_;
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
