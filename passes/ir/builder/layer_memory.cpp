#include "passes/ir/builder/layer_memory.h"

#include <algorithm>

#include "passes/ir/decorations.h"

namespace downshift::ir {
namespace {

using spv::Op;

void declare_physical_addressing(Module& module) {
  module.header.declare(spv::Capability::PhysicalStorageBufferAddresses);
  // The older extension of the same name does not let a vector become a pointer.
  if (module.header.version < Version::v1_5) {
    module.header.declare("SPV_KHR_physical_storage_buffer");
  }
  module.memory_model.first()->set_operand(0, spv::AddressingModel::PhysicalStorageBuffer64);
}

Value address_word(Builder& b, uint32_t spec_id) {
  Module& module = b.module();
  Id& word = module.helper({"layer_address", spec_id});
  if (!module.find(word)) {
    word = module.add_global(Op::OpSpecConstant, b.uint().id(), {Literal{0}});
    Decorations(module, word).add(spv::Decoration::SpecId, {Literal{spec_id}});
  }
  return b.value(word);
}

// The GLSL memory model has no other way to make a physical pointer coherent than a block's member.
Type coherent_block_of(Type type) {
  Module& module = type.module();
  Id& block = module.helper({"layer_memory_block", type.id()});
  if (!module.find(block)) {
    block = Type::structure(module, {type}).id();
    const Decorations decorations(module, block);
    decorations.add(spv::Decoration::Block);
    decorations.member(0).add(spv::Decoration::Offset, {Literal{0}});
    if (!module.uses_vulkan_memory_model()) {
      decorations.member(0).add(spv::Decoration::Coherent);
    }
  }
  return {module, block};
}

// Under the Vulkan memory model, device scope is a feature of its own.
Value widest_scope(Builder& b) {
  return b.u32(static_cast<uint32_t>(b.module().uses_vulkan_memory_model() ? spv::Scope::QueueFamily
                                                                           : spv::Scope::Device));
}

void append_coherent_access(std::vector<Operand>& operands, Value pointer,
                            spv::MemoryAccessMask availability) {
  using Mask = spv::MemoryAccessMask;
  Builder& b = pointer.builder();
  const Literal alignment{pointer.type().pointee().width() / 8};
  if (b.module().uses_vulkan_memory_model()) {
    operands.insert(operands.end(), {Mask::Aligned | Mask::NonPrivatePointer | availability,
                                     alignment, widest_scope(b)});
  } else {
    operands.insert(operands.end(), {Mask::Aligned, alignment});
  }
}

}  // namespace

Value LayerMemory::address(Builder& b, const MemoryBlock& block) {
  auto known = std::ranges::find(blocks_, block.name, &MemoryBlock::name);
  if (known == blocks_.end()) {
    known = blocks_.insert(known, block);
    declare_physical_addressing(b.module());
  }
  known->bytes = std::max(known->bytes, block.bytes);
  const uint32_t low = first_address_spec_id + 2 * static_cast<uint32_t>(known - blocks_.begin());
  return b.construct(b.uint().vector(2), {address_word(b, low), address_word(b, low + 1)});
}

Value offset_address(Value address, const Term& bytes) {
  Builder& b = address.builder();
  const Value offset = bytes.like(b, b.uint());
  if (offset.known() == uint64_t{0}) {
    return address;
  }
  const Value low = address[0] + offset;
  const Value carry = select(low < offset, 1, 0);
  return b.construct(address.type(), {low, address[1] + carry});
}

Value pointer_at(Value address, const Term& bytes, Type type) {
  const Type block = coherent_block_of(type).pointer(spv::StorageClass::PhysicalStorageBuffer);
  return access(address.builder().emit(Op::OpBitcast, block, {offset_address(address, bytes)}),
                {0});
}

Value load_at(Value address, const Term& bytes, Type type) {
  const Value pointer = pointer_at(address, bytes, type);
  std::vector<Operand> operands = {pointer};
  append_coherent_access(operands, pointer, spv::MemoryAccessMask::MakePointerVisible);
  return address.builder().emit(Op::OpLoad, type, operands);
}

void store_at(Value address, const Term& bytes, Value value) {
  const Value pointer = pointer_at(address, bytes, value.type());
  std::vector<Operand> operands = {pointer, value};
  append_coherent_access(operands, pointer, spv::MemoryAccessMask::MakePointerAvailable);
  address.builder().emit(Op::OpStore, operands);
}

Value atomic_at(Op opcode, Value address, const Term& bytes, Values operands) {
  Builder& b = address.builder();
  const Value relaxed = b.u32(0);
  std::vector<Operand> all = {pointer_at(address, bytes, b.uint()), widest_scope(b), relaxed};
  if (opcode == Op::OpAtomicCompareExchange) {
    all.emplace_back(relaxed);
  }
  all.insert(all.end(), operands.begin(), operands.end());
  return b.emit(opcode, b.uint(), all);
}

void order_layer_memory(Builder& b) {
  using Semantics = spv::MemorySemanticsMask;
  const auto semantics =
      static_cast<uint32_t>(Semantics::AcquireRelease | Semantics::UniformMemory);
  b.emit(Op::OpMemoryBarrier, {widest_scope(b), b.u32(semantics)});
}

}  // namespace downshift::ir
