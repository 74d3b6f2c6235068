#include "passes/poison/memory.h"

#include <algorithm>

#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/constants.h"
#include "passes/poison/pattern.h"

namespace downshift::passes::poison {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Capability;
using spv::Op;

Value poison_of(Builder& b, Type type) {
  if (type.is_bool()) {
    return b.one(type);
  }
  const ir::Header& header = b.module().header;
  const uint32_t width = type.width();
  const Capability narrow_integer = width == 8 ? Capability::Int8 : Capability::Int16;
  if (width >= 32 || header.declares(type.is_float() ? Capability::Float16 : narrow_integer)) {
    return b.constant(type, pattern(width));
  }
  // A type that is there for storage alone has no constants, only conversions.
  if (type.is_float()) {
    const Type wide = type.with_scalar(b.floating());
    const double number = ir::bits_to_float(pattern(width), width);
    return b.emit(Op::OpFConvert, type, {ir::constant_float(wide, number)});
  }
  return b.emit(type.is_signed() ? Op::OpSConvert : Op::OpUConvert, type,
                {b.constant(type.with_scalar(b.uint()), pattern(width))});
}

// The invocations share out the elements of each outermost array, and the first does the rest.
class Filler {
 public:
  explicit Filler(Builder& b) : b_(b), index_(local_index(b)), invocations_(local_count(b)) {}

  void fill_together(Value pointer) {
    const Type type = pointer.type().pointee();
    if (type.is(Op::OpTypeArray)) {
      fill_elements(pointer, index_, invocations_);
    } else if (type.is(Op::OpTypeStruct)) {
      for (uint32_t member = 0; member < type.element_count(); ++member) {
        fill_together(access(pointer, {member}));
      }
    } else {
      b_.if_then(index_ == 0, [&] { fill_alone(pointer); });
    }
  }

  void wait_for_all() {
    using Semantics = spv::MemorySemanticsMask;
    Semantics order = Semantics::AcquireRelease | Semantics::WorkgroupMemory;
    if (b_.module().uses_vulkan_memory_model()) {
      order = order | Semantics::MakeAvailable | Semantics::MakeVisible;
    }
    const Value scope = b_.u32(static_cast<uint32_t>(spv::Scope::Workgroup));
    b_.emit(Op::OpControlBarrier, {scope, scope, b_.u32(static_cast<uint32_t>(order))});
  }

 private:
  void fill_elements(Value array, Value first, Value step) {
    const Value length = to_index(b_.value(array.type().pointee().definition().id(1)));
    b_.while_loop(
        {first}, [&](ir::Values index) { return index[0] < length; },
        [&](ir::Values index) {
          fill_alone(access(array, {index[0]}));
          return std::vector{index[0] + step};
        });
  }

  void fill_alone(Value pointer) {
    const Type type = pointer.type().pointee();
    if (type.is(Op::OpTypeArray)) {
      fill_elements(pointer, b_.u32(0), b_.u32(1));
    } else if (type.is(Op::OpTypeStruct, Op::OpTypeMatrix)) {
      for (uint32_t part = 0; part < type.element_count(); ++part) {
        fill_alone(access(pointer, {part}));
      }
    } else if (type.scalar().is_scalar()) {
      Instruction& store = b_.emit(Op::OpStore, {pointer, poison_of(b_, type)});
      if (b_.module().uses_vulkan_memory_model()) {
        store.add_operands({spv::MemoryAccessMask::NonPrivatePointer});
      }
    }
  }

  Builder& b_;
  Value index_;
  Value invocations_;
};

std::vector<Instruction*> uninitialized_variables(ir::Module& module,
                                                  const ir::EntryPoint& entry_point) {
  std::vector<Instruction*> variables = workgroup_variables(module, entry_point);
  const auto has_initializer = [](const Instruction* one) { return one->operands.size() > 1; };
  // Blocks overlap, so one's initializer speaks for the others.
  if (std::ranges::any_of(variables, [&](const Instruction* one) {
        return has_initializer(one) && is_workgroup_block(module, *one);
      })) {
    return {};
  }
  std::erase_if(variables, has_initializer);
  return variables;
}

}  // namespace

ir::Change poison_workgroup_memory(ir::Module& module) {
  ir::Change change = ir::Change::unchanged;
  for (const ir::EntryPoint& entry_point : module.entry_points) {
    const std::vector<Instruction*> variables = uninitialized_variables(module, entry_point);
    if (variables.empty()) {
      continue;
    }
    Builder b = Builder::at_start(module.function(entry_point.function).entry_block());
    Filler filler(b);
    for (const Instruction* variable : variables) {
      filler.fill_together(b.value(variable->result()));
    }
    filler.wait_for_all();
    change = ir::Change::changed;
  }
  return change;
}

}  // namespace downshift::passes::poison
