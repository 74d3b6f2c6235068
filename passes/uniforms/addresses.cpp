#include "passes/uniforms/addresses.h"

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::uniforms {
namespace {

using ir::Decorations;
using ir::Instruction;
using ir::Type;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;

bool is_array(Type type) {
  return type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray);
}

// Coherent and Aliased say that the shader expects the memory to be written under another name.
bool may_change(const Decorations& decorations) {
  return decorations.has(Decoration::Volatile) || decorations.has(Decoration::Coherent) ||
         decorations.has(Decoration::Aliased);
}

bool is_in_bounds(Type type, uint64_t index) {
  if (type.is(Op::OpTypeArray)) {
    return index < known_integer(type.module(), type.definition().id(1)).value_or(0);
  }
  return !type.is(Op::OpTypeRuntimeArray) && index < type.element_count();
}

bool is_plain(const Instruction& load) {
  constexpr auto hints = spv::MemoryAccessMask::Aligned | spv::MemoryAccessMask::Nontemporal;
  return load.operands.size() == 1 ||
         (load.literal<spv::MemoryAccessMask>(1) & ~hints) == spv::MemoryAccessMask::MaskNone;
}

}  // namespace

std::optional<Address> Addresses::address_of(const Instruction& variable) const {
  if (!variable.is(Op::OpVariable) || may_change(Decorations(module_, variable.result()))) {
    return std::nullopt;
  }
  const Type whole = Type(module_, variable.type).pointee();
  Type descriptor = whole;
  while (is_array(descriptor)) {
    descriptor = descriptor.element();
  }
  const auto storage = variable.literal<StorageClass>(0);
  const bool is_handle = storage == StorageClass::UniformConstant &&
                         descriptor.is(Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage);
  // With BufferBlock instead, it is a storage buffer as SPIR-V 1.0 spells it.
  const bool is_block =
      (storage == StorageClass::Uniform || storage == StorageClass::PushConstant) &&
      Decorations(module_, descriptor.id()).has(Decoration::Block);
  if (!is_handle && !is_block) {
    return std::nullopt;
  }
  return Address{.variable = variable.result(),
                 .is_handle = is_handle,
                 .is_fixed = is_block && !is_array(whole)};
}

std::optional<Address> Addresses::read_by(const Instruction& load) {
  const ir::AccessPath path = access_path(module_, load.id(0));
  std::optional<Address> address = address_of(*path.root);
  if (!address || !is_plain(load) || holds_volatile_member(Type(module_, load.type))) {
    return std::nullopt;
  }
  Type type = Type(module_, path.root->type).pointee();
  for (const ir::Id index : path.indices) {
    const std::optional<uint64_t> known = known_integer(module_, index);
    const auto member = static_cast<uint32_t>(known.value_or(0));
    if (type.is(Op::OpTypeStruct) && may_change(Decorations(module_, type.id()).member(member))) {
      return std::nullopt;
    }
    address->indices.push_back(known ? constants_.try_emplace(*known, index).first->second : index);
    address->is_fixed = address->is_fixed && known && is_in_bounds(type, *known);
    type = type.element(member);
  }
  return address;
}

bool Addresses::holds_volatile_member(Type type) {
  while (is_array(type)) {
    type = type.element();
  }
  if (type.is(Op::OpTypeStruct) && volatile_types_.try_emplace(type.id(), false).second) {
    for (uint32_t member = 0; member < type.element_count(); ++member) {
      if (may_change(Decorations(module_, type.id()).member(member)) ||
          holds_volatile_member(type.element(member))) {
        volatile_types_[type.id()] = true;
      }
    }
  }
  return volatile_types_[type.id()];
}

}  // namespace downshift::passes::uniforms
