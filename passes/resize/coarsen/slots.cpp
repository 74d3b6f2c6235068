#include "passes/resize/coarsen/slots.h"

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::resize {
namespace {

constexpr auto private_storage = spv::StorageClass::Private;

// From SPIR-V 1.4 on, a type with offsets or strides may not be in private memory.
Type without_layout(Type type) {
  Module& module = type.module();
  if (module.header.version < ir::Version::v1_4 || !type.is(Op::OpTypeStruct, Op::OpTypeArray)) {
    return type;
  }
  const ir::Decorations decorations(module, type.id());
  bool has_layout = decorations.has(spv::Decoration::ArrayStride) ||
                    decorations.member(0).has(spv::Decoration::Offset);
  std::vector<ir::Operand> operands(type.definition().operands.begin(),
                                    type.definition().operands.end());
  for (uint32_t i = 0; i < (type.is(Op::OpTypeStruct) ? operands.size() : 1); ++i) {
    const Type plain = without_layout(type.element(i));
    has_layout |= plain != type.element(i);
    operands[i] = plain;
  }
  return has_layout ? Type(module, module.intern(type.definition().opcode, Id::none, operands))
                    : type;
}

// A module that may only load and store a narrow number cannot have a variable of its type.
bool is_storage_only(Type type) {
  using enum spv::Capability;
  if ((!type.is_integer() && !type.is_float()) || type.width() >= 32) {
    return false;
  }
  const spv::Capability integer = type.width() == 8 ? Int8 : Int16;
  return !type.module().header.declares(type.is_float() ? Float16 : integer);
}

}  // namespace

Type innermost(Type type) {
  return type.is(Op::OpTypeArray) ? innermost(type.element()) : type;
}

Type private_form(Type type) {
  if (!is_storage_only(type)) {
    return without_layout(type);
  }
  Module& module = type.module();
  if (type.is_float()) {
    return type.with_scalar(Type::floating(module));
  }
  return type.with_scalar(type.is_signed() ? Type::sint(module) : Type::uint(module));
}

Value copy_as(Value value, Type type) {
  if (value.type() == type) {
    return value;
  }
  return type.is(Op::OpTypeStruct, Op::OpTypeArray)
             ? value.builder().emit(Op::OpCopyLogical, type, {value})
             : convert(value, type);
}

Value PrivateArray::load(Value index) const {
  return copy_as(ir::load(pointer(index)), element_);
}

void PrivateArray::store(Value index, Value value) const {
  const Value target = pointer(index);
  ir::store(target, copy_as(value, target.type().pointee()));
}

Slots::Slots(Module& module, const Shape& shape, SlotCode code)
    : module_(module),
      shape_(shape),
      code_(code),
      current_(add_private(Type::uint(module))),
      first_index_(add_private(Type::uint(module))) {
  set_name(module, current_, "downshift.slot");
  set_name(module, first_index_, "downshift.first_index");
}

bool Slots::reads_current(const Instruction& instruction) const {
  return instruction.is(Op::OpLoad) && instruction.id(0) == current_;
}

Value Slots::index_of(Value slot) const {
  const Value first = load(slot.builder().value(first_index_));
  if (shape_.rounds == 1) {
    return first + slot;
  }
  const uint32_t lanes = shape_.lanes_per_invocation;
  const Value in_round = first + (slot & (lanes - 1));
  return in_round + (slot / lanes) * (shape_.real_subgroups * shape_.subgroup_size());
}

void Slots::find_first_index(Builder& b) const {
  const auto real = [&](spv::BuiltIn built_in) { return load_built_in(b, built_in, b.uint()); };
  const auto position = [&] {
    if (shape_.real_lanes == 1) {
      return real(spv::BuiltIn::LocalInvocationIndex);
    }
    // Nothing promises that lanes follow LocalInvocationIndex.
    const Value lanes_before = real(spv::BuiltIn::SubgroupId) * shape_.real_lanes;
    return lanes_before + real(spv::BuiltIn::SubgroupLocalInvocationId);
  };
  store(b.value(first_index_), position() * shape_.lanes_per_invocation);
}

Id Slots::add_private(Type type, std::optional<Id> initial) const {
  const Id variable =
      module_.add_global(Op::OpVariable, type.pointer(private_storage).id(), {private_storage});
  if (initial) {
    module_.definition(variable).add_operands({*initial});
  }
  if (module_.header.version >= ir::Version::v1_4) {
    module_.entry_points.front().interface.push_back(variable);
  }
  return variable;
}

PrivateArray Slots::add_array(Type element, uint32_t length, std::optional<Id> initial) const {
  const Type array = private_form(element).array(length);
  if (initial) {
    initial = constant_composite(array, std::vector<ir::Operand>(length, *initial));
  }
  const Id variable = add_private(array, initial);

  const Type held = innermost(element);
  if (held.is_pointer() && held.storage_class() == spv::StorageClass::PhysicalStorageBuffer) {
    ir::Decorations(module_, variable).add(spv::Decoration::AliasedPointer);
  }
  return {variable, element};
}

void Slots::repeat(Builder& b, uint32_t count, ir::FunctionRef<void(Value)> body) const {
  if (code_ == SlotCode::unrolled || count == 1) {
    for (uint32_t index = 0; index < count; ++index) {
      body(b.u32(index));
    }
    return;
  }
  const Block* header = nullptr;
  b.for_loop(b.u32(0), b.u32(count), {}, [&](Value index, ir::Values) {
    header = module_.definition(index.id()).block();
    body(index);
    return std::vector<Value>();
  });
  header->merge()->set_operand(2, spv::LoopControlMask::DontUnroll);
}

}  // namespace downshift::passes::resize
