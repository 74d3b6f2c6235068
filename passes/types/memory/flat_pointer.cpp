#include "passes/types/memory/flat_pointer.h"

#include <numeric>

#include "passes/ir/decorations.h"
#include "passes/types/memory/accesses.h"

namespace downshift::passes::types {
namespace {

bool is_non_uniform(Module& module, Id id) {
  return ir::Decorations(module, id).has(spv::Decoration::NonUniform);
}

void step(FlatPointer& flat, Value index) {
  const Shape whole = flat.shape;
  const auto known = static_cast<uint32_t>(index.known().value_or(0));
  if (is_descriptor_array(whole.type)) {
    flat.descriptor = {index.id(), is_non_uniform(whole.type.module(), index.id())};
    flat.shape = {whole.type.element()};
    return;
  }
  if (!index.known() && whole.type.is_vector() && flat.variable != nullptr &&
      flat.variable->storage() == spv::StorageClass::PushConstant) {
    flat.component = index.id();
    return;
  }
  if (whole.type.is(Op::OpTypeStruct) && !flat.member) {
    flat.member = known;
  }
  const Part part = flat.layout->part(whole, known);
  flat.offset = index.known() ? flat.offset + part.offset
                              : flat.offset.plus(index, flat.layout->stride(whole));
  flat.shape = part.shape;
}

// The first index of OpPtrAccessChain, which moves the pointer along the array that it is in.
void step_aside(FlatPointer& flat, Value element, Type pointer) {
  Module& module = pointer.module();
  if (const auto stride = ir::Decorations(module, pointer.id()).get(spv::Decoration::ArrayStride)) {
    flat.offset = flat.offset.plus(element, *stride);
  } else if (flat.descriptor.index != Id::none) {
    flat.descriptor.index =
        (to_index(element.builder().value(flat.descriptor.index)) + to_index(element)).id();
  } else {
    const Layout& layout = *flat.layout;
    flat.offset = flat.offset.plus(
        element, round_up(layout.size(flat.shape), layout.alignment(flat.shape.type)));
  }
}

// The range is measured in the largest units that divide both the start and the stride.
Value array_length(Builder& b, const FlatPointer& flat, uint32_t member,
                   const Emulation& emulation) {
  const Part array = flat.layout->part(flat.shape, member);
  const uint32_t stride = flat.layout->stride(array.shape);
  uint32_t size = std::gcd(std::gcd(array.offset, stride), word_size);
  Type unit = b.uint();
  if (size < word_size && emulation.has_native_storage(8 * size)) {
    unit = narrow_unit(b.module(), 8 * size, emulation);
  } else if (size < word_size && emulation.counts_empty_structs()) {
    unit = empty_unit(b.module());
    size = 1;
  }
  Value units = flat.variable->length(b, unit, flat.descriptor);
  if (unit == b.uint() && size < word_size) {
    units = units * (word_size / size);  // The layer has rounded the range up to whole words.
  }
  const uint32_t start = array.offset / size;
  return (max(units, start) - start) / (stride / size);
}

}  // namespace

FlatPointer follow(Builder& b, const Instruction& chain, FlatPointer base) {
  size_t position = 1;
  if (chain.is(Op::OpPtrAccessChain)) {
    step_aside(base, b.value(chain.id(position++)), type_of(b.module(), chain.id(0)));
  }
  for (ir::Operand index : chain.operands_from(position)) {
    step(base, b.value(index.id()));
  }
  base.descriptor.is_non_uniform |= is_non_uniform(b.module(), chain.result());
  return base;
}

std::optional<Value> repeat_at(Builder& b, const Instruction& instruction, const FlatPointer& flat,
                               const Emulation& emulation, PendingStores* pending) {
  if (instruction.is(Op::OpArrayLength)) {
    return array_length(b, flat, instruction.literal(1), emulation);
  }
  FlatVariable& variable = *flat.variable;
  const Descriptor& descriptor = flat.descriptor;
  const auto pointer_to = [&](Value index, Type unit, const Offset& at) {
    return variable.pointer_to(index.builder(), unit, {index.id(), descriptor.is_non_uniform}, at);
  };
  const Value index = descriptor.index == Id::none ? b.u32(0) : b.value(descriptor.index);
  const std::optional<Value> result =
      repeat_access({emulation, *flat.layout, variable.storage(), variable.is_storage_buffer(),
                     memory_operands_of(instruction), index, pointer_to, pending},
                    flat.shape, flat.offset, instruction);
  return result && flat.component != Id::none ? (*result)[b.value(flat.component)] : result;
}

}  // namespace downshift::passes::types
