#include "passes/types/memory/place.h"

#include <numeric>

#include "passes/ir/decorations.h"
#include "passes/types/memory/accesses.h"

namespace downshift::passes::types {
namespace {

bool is_non_uniform(Module& module, Id id) {
  return ir::Decorations(module, id).has(spv::Decoration::NonUniform);
}

void step(Place& place, Value index) {
  const Shape whole = place.shape;
  const auto known = static_cast<uint32_t>(index.known().value_or(0));
  if (is_descriptor_array(whole.type)) {
    place.descriptor = {index.id(), is_non_uniform(whole.type.module(), index.id())};
    place.shape = {whole.type.element()};
    return;
  }
  if (!index.known() && whole.type.is_vector() && place.variable != nullptr &&
      place.variable->storage() == spv::StorageClass::PushConstant) {
    place.component = index.id();
    return;
  }
  const Part part = place.layout->part(whole, known);
  place.offset = index.known() ? place.offset + part.offset
                               : place.offset.plus(index, place.layout->stride(whole));
  place.shape = part.shape;
}

// The first index of OpPtrAccessChain, which moves the pointer along the array that it is in.
void step_aside(Place& place, Value element, Type pointer) {
  Module& module = pointer.module();
  if (const auto stride = ir::Decorations(module, pointer.id()).get(spv::Decoration::ArrayStride)) {
    place.offset = place.offset.plus(element, *stride);
  } else if (place.descriptor.index != Id::none) {
    place.descriptor.index =
        (to_index(element.builder().value(place.descriptor.index)) + to_index(element)).id();
  } else {
    const Layout& layout = *place.layout;
    place.offset = place.offset.plus(
        element, round_up(layout.size(place.shape), layout.alignment(place.shape.type)));
  }
}

// The range is measured in the largest units that divide both the start and the stride.
Value array_length(Builder& b, const Place& place, uint32_t member, const Emulation& emulation) {
  const Part array = place.layout->part(place.shape, member);
  const uint32_t stride = place.layout->stride(array.shape);
  uint32_t size = std::gcd(std::gcd(array.offset, stride), word_size);
  Type unit = b.uint();
  if (size < word_size && emulation.has_native_storage(8 * size)) {
    unit = narrow_unit(b.module(), 8 * size, emulation);
  } else if (size < word_size) {
    unit = empty_unit(b.module());
    size = 1;
  }
  const Value units = place.variable->length(b, unit, place.descriptor);
  const uint32_t start = array.offset / size;
  return (max(units, start) - start) / (stride / size);
}

}  // namespace

Place follow(Builder& b, const Instruction& chain, Place base) {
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

std::optional<Value> repeat_at(Builder& b, const Instruction& instruction, const Place& place,
                               const Emulation& emulation) {
  if (instruction.is(Op::OpArrayLength)) {
    return array_length(b, place, instruction.literal(1), emulation);
  }
  FlatVariable& variable = *place.variable;
  const auto pointer_to = [&](Type unit, const Offset& at) {
    return variable.pointer_to(b, unit, place.descriptor, at);
  };
  const std::optional<Value> result =
      repeat_access({b, emulation, *place.layout, variable.storage(), variable.is_storage_buffer(),
                     memory_operands_of(instruction), pointer_to},
                    place.shape, place.offset, instruction);
  return result && place.component != Id::none ? (*result)[b.value(place.component)] : result;
}

}  // namespace downshift::passes::types
