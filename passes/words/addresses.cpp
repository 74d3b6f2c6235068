#include "passes/words/addresses.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/ir/transform/inline.h"

namespace downshift::passes::words {
namespace {

constexpr std::array address_parts = {&Address::variable, &Address::descriptor, &Address::offset};

bool is_marked_non_uniform(Module& module, Id id) {
  return ir::Decorations(module, id).has(spv::Decoration::NonUniform);
}

bool is_array_of_buffers(Type type) {
  if (!type.is(Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
    return false;
  }
  const ir::Decorations element(type.module(), type.element().id());
  return element.has(spv::Decoration::Block) || element.has(spv::Decoration::BufferBlock);
}

// Indices are signed, which matters to one that is narrow and steps a pointer back.
Value signed_index(Value index) {
  Builder& b = index.builder();
  return index.type().width() < 32 ? b.emit(Op::OpSConvert, b.uint(), {index}) : to_index(index);
}

void advance(Address& address, Value index, uint32_t stride) {
  Builder& b = index.builder();
  const std::optional<uint64_t> fixed = index.known();
  const uint32_t step = static_cast<uint32_t>(fixed.value_or(1)) * stride;
  if (step == 0) {
    return;
  }
  const Value bytes = fixed ? b.u32(step) : index * stride;
  const Value before = b.value(address.offset);
  address.offset = (before.known() == uint64_t{0} ? bytes : before + bytes).id();
  address.alignment = std::gcd(address.alignment, step);
}

}  // namespace

Addresses::Addresses(Module& module, Layout::Rule rule, std::span<const PlacedVariable> variables)
    : module_(module), rule_(rule), layout_(rule) {
  const Type word = Type::uint(module);
  for (const auto& [variable, offset] : variables) {
    addresses_.emplace(
        variable->result(),
        Address{.variable = constant_bits(word, static_cast<uint32_t>(variable->result())),
                .descriptor = constant_bits(word, 0),
                .offset = constant_bits(word, offset),
                .alignment = std::gcd(word_bytes, offset),
                .shape = {Type(module, variable->type).pointee()}});
  }
  // Listed before any is traced, since an unfinished merge looks like one more pointer.
  std::vector<Id> pointers;
  for (const PlacedVariable& placed : variables) {
    std::ranges::copy(pointers_into(module, placed.variable->result()),
                      std::back_inserter(pointers));
  }
  for (const Id pointer : pointers) {
    trace(module.definition(pointer));
  }
  for (const Instruction* merge : merges_) {
    finish_merge(*merge);
  }
}

Address Addresses::of(Id pointer) const {
  if (const auto found = addresses_.find(pointer); found != addresses_.end()) {
    return found->second;
  }
  const Id none = constant_bits(Type::uint(module_), UINT32_MAX);
  return {none, none, none, 1, {type_of(module_, pointer).pointee()}};
}

uint32_t Addresses::stride_of(Id pointer) const {
  const Type type = type_of(module_, pointer);
  if (rule_ == Layout::Rule::decorated) {
    return ir::Decorations(module_, type.id()).get(spv::Decoration::ArrayStride).value_or(0);
  }
  return types::round_up(layout_.size({type.pointee()}), layout_.alignment(type.pointee()));
}

void Addresses::trace(Instruction& pointer) {
  if (addresses_.contains(pointer.result()) || !is_traceable(pointer)) {
    return;
  }
  Address address = pointer.is(Op::OpPhi, Op::OpSelect) ? begin_merge(pointer) : follow(pointer);
  address.is_non_uniform |= is_marked_non_uniform(module_, pointer.result());
  addresses_.emplace(pointer.result(), address);
}

Address Addresses::follow(Instruction& chain) const {
  Builder b = Builder::before(chain);
  Address address = of(chain.id(0));
  for (size_t i = 1; i < chain.operands.size(); ++i) {
    const Value index = signed_index(b.value(chain.id(i)));
    const Shape whole = address.shape;
    if (i == 1 && chain.is(Op::OpPtrAccessChain, Op::OpInBoundsPtrAccessChain)) {
      advance(address, index, stride_of(chain.id(0)));
    } else if (is_array_of_buffers(whole.type)) {
      address.descriptor = index.id();
      address.is_non_uniform |= is_marked_non_uniform(module_, chain.id(i));
      address.shape = {whole.type.element()};
    } else if (const std::optional<uint64_t> fixed = index.known()) {
      const types::Part part = layout_.part(whole, static_cast<uint32_t>(*fixed));
      advance(address, b.u32(1), part.offset);
      address.shape = part.shape;
    } else {
      advance(address, index, layout_.stride(whole));
      address.shape = layout_.part(whole, 0).shape;
    }
  }
  return address;
}

// The copies still take pointers, since the addresses of some may be unknown yet.
Address Addresses::begin_merge(Instruction& merge) {
  merges_.push_back(&merge);
  Builder b = Builder::before(merge);
  Address address = of(merge.result());
  address.alignment = layout_.alignment(address.shape.type);
  for (const auto part : address_parts) {
    address.*part = b.emit(merge.opcode, b.uint(), merge.operands_from(0)).id();
  }
  return address;
}

void Addresses::finish_merge(const Instruction& merge) const {
  const bool is_phi = merge.is(Op::OpPhi);
  for (const auto part : address_parts) {
    Instruction& copy = module_.definition(of(merge.result()).*part);
    for (size_t i = is_phi ? 0 : 1; i < merge.operands.size(); i += is_phi ? 2 : 1) {
      copy.set_operand(i, of(merge.id(i)).*part);
    }
  }
}

bool is_traceable(const Instruction& instruction) {
  return is_access_chain(instruction) ||
         instruction.is(Op::OpPtrAccessChain, Op::OpInBoundsPtrAccessChain, Op::OpCopyObject,
                        Op::OpPhi, Op::OpSelect);
}

bool is_null_pointer(const Instruction& pointer) {
  return pointer.is(Op::OpConstantNull, Op::OpUndef);
}

void inline_pointer_calls(Module& module, spv::StorageClass storage) {
  const auto is_such_pointer = [&](ir::Operand operand) {
    const Type type = type_of(module, operand.id());
    return type.is_pointer() && type.storage_class() == storage;
  };
  const auto passes_one = [&](const Instruction& call) {
    return is_such_pointer(call.result()) ||
           std::ranges::any_of(call.operands_from(1), is_such_pointer);
  };
  Change change = Change::unchanged;
  for (ir::Function& function : module.functions) {
    change |= inline_calls(function, passes_one);
  }
  if (change == Change::changed) {
    remove_dead_code(module);
  }
}

}  // namespace downshift::passes::words
