#include "passes/resize/coarsen/built_ins.h"

#include <bit>
#include <numeric>

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"

namespace downshift::passes::resize {
namespace {

using spv::BuiltIn;

// In a single round, the real subgroup's id is the logical one's, and is known to be uniform.
bool keeps_subgroup_id(const Shape& shape) {
  return shape.rounds == 1 && shape.real_lanes > 1;
}

// Component by component, so that those which are the same in all slots are seen to be.
Value local_id_along(uint32_t axis, Builder& b, const Slots& slots) {
  const ir::WorkgroupSize& extent = slots.shape().workgroup;
  if (extent.at(axis) == 1) {
    return b.u32(0);
  }
  const uint32_t stride = std::reduce(extent.begin(), extent.begin() + axis, 1U, std::multiplies());
  const Value position = quotient(slots.local_index(b), stride);
  const bool is_outermost = stride * extent.at(axis) == slots.shape().invocations();
  return is_outermost ? position : remainder(position, extent.at(axis));
}

bool is_multiple_of(uint32_t size, Module& module, Id constant) {
  const std::optional<uint64_t> known = known_integer(module, constant);
  return known && *known % size == 0;
}

bool drops_the_lane(const Instruction& division, uint32_t size) {
  Module& module = division.module();
  if (division.is(Op::OpShiftRightLogical)) {
    return known_integer(module, division.id(1)) >= static_cast<uint64_t>(std::countr_zero(size));
  }
  return division.is(Op::OpUDiv) && is_multiple_of(size, module, division.id(1));
}

}  // namespace

// Only the workgroup's id is real here, so the order does not matter.
void replace_built_ins(Module& module, const Slots& slots) {
  const Shape& shape = slots.shape();
  const uint32_t size = shape.subgroup_size;
  replace_built_in(module, BuiltIn::LocalInvocationIndex,
                   [&](Builder& b) { return slots.local_index(b); });
  replace_built_in(module, BuiltIn::LocalInvocationId, [&](Builder& b) {
    return b.construct(b.uint().vector(3),
                       [&](uint32_t axis) { return local_id_along(axis, b, slots); });
  });
  replace_built_in(module, BuiltIn::GlobalInvocationId, [&](Builder& b) {
    const Value workgroup = load_built_in(b, BuiltIn::WorkgroupId, b.uint().vector(3));
    return b.construct(workgroup.type(), [&](uint32_t axis) {
      const Value origin = workgroup[axis] * shape.workgroup.at(axis);
      return origin + local_id_along(axis, b, slots);
    });
  });
  replace_built_in(module, BuiltIn::SubgroupSize, [&](Builder& b) { return b.u32(size); });
  replace_built_in(module, BuiltIn::SubgroupLocalInvocationId,
                   [&](Builder& b) { return slots.lane(b); });
  replace_built_in(module, BuiltIn::NumSubgroups,
                   [&](Builder& b) { return b.u32((shape.invocations() + size - 1) / size); });
  if (!keeps_subgroup_id(shape)) {
    replace_built_in(module, BuiltIn::SubgroupId,
                     [&](Builder& b) { return quotient(slots.local_index(b), size); });
  }
}

void recognize_subgroup_ids(Function& entry, const Slots& slots) {
  Module& module = entry.module();
  const uint32_t size = slots.shape().subgroup_size;
  for_each_instruction(entry, [&](Instruction& division) {
    if (!keeps_subgroup_id(slots.shape()) || !drops_the_lane(division, size)) {
      return;
    }
    const Instruction* index = &module.definition(division.id(0));
    const Instruction* origin = index->is(Op::OpIAdd) ? &module.definition(index->id(0)) : nullptr;
    index = origin ? &module.definition(index->id(1)) : index;
    const bool is_aligned =
        !origin || (origin->is(Op::OpIMul) && is_multiple_of(size, module, origin->id(1)));
    if (is_aligned && slots.is_index_query(*index)) {
      Builder b = Builder::before(division);
      const Value first = load_built_in(b, BuiltIn::SubgroupId, b.uint()) * size;
      division.set_operand(0, origin ? first + b.value(origin->result()) : first);
    }
  });
}

}  // namespace downshift::passes::resize
