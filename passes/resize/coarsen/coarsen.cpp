#include "passes/resize/coarsen/coarsen.h"

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/error.h"
#include "passes/resize/coarsen/flatten.h"
#include "passes/resize/coarsen/outline.h"
#include "passes/resize/coarsen/reuse.h"
#include "passes/resize/coarsen/schedule.h"
#include "passes/resize/coarsen/variables.h"

namespace downshift::passes::resize {
namespace {

using spv::BuiltIn;

// Unrolled code runs about twice as fast, but drivers compile it once for each slot, and take more
// than linear time over it.
SlotCode code_for(Function& entry, const Shape& shape) {
  constexpr uint64_t most_instructions = 3000;
  const uint32_t slots = shape.slots();
  return slots <= 2 || (slots <= 4 && inlined_size(entry) * slots <= most_instructions)
             ? SlotCode::unrolled
             : SlotCode::looped;
}

// Derivatives work on four real lanes, which must then hold the right four logical ones.
void check_derivatives(ir::EntryPoint& entry_point, const Shape& shape) {
  if (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR) ||
      (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupLinearKHR) && shape.is_widened())) {
    throw ir::Error(
        "its derivative groups cannot be kept in a workgroup or subgroup larger than the driver's; "
        "for a large workgroup, `passes = quad_local_ids` makes them linear, which works");
  }
}

// Only the workgroup's id is real here, so the order does not matter.
void replace_built_ins(Module& module, const Slots& slots) {
  const Shape& shape = slots.shape();
  const uint32_t size = shape.subgroup_size();
  const auto index = [&](Builder& b) { return slots.index_of(slots.current(b)); };
  const auto extent = [&](Builder& b) {
    return b.construct(b.uint().vector(3),
                       [&](uint32_t axis) { return b.u32(shape.workgroup.at(axis)); });
  };
  const auto local_id = [&](Builder& b) {
    if (shape.workgroup[0] == shape.invocations()) {
      return b.construct(b.uint().vector(3), {index(b), b.u32(0), b.u32(0)});
    }
    return delinearize(index(b), extent(b));
  };

  replace_built_in(module, BuiltIn::LocalInvocationIndex, index);
  replace_built_in(module, BuiltIn::LocalInvocationId, local_id);
  replace_built_in(module, BuiltIn::GlobalInvocationId, [&](Builder& b) {
    const Value origin = load_built_in(b, BuiltIn::WorkgroupId, b.uint().vector(3)) * extent(b);
    return origin + local_id(b);
  });
  replace_built_in(module, BuiltIn::SubgroupSize, [&](Builder& b) { return b.u32(size); });
  replace_built_in(module, BuiltIn::SubgroupLocalInvocationId,
                   [&](Builder& b) { return slots.lane_of(slots.current(b)); });
  replace_built_in(module, BuiltIn::SubgroupId, [&](Builder& b) { return index(b) / size; });
  replace_built_in(module, BuiltIn::NumSubgroups,
                   [&](Builder& b) { return b.u32((shape.invocations() + size - 1) / size); });
}

}  // namespace

ir::Change coarsen(Module& module, const Shape& shape) {
  ir::EntryPoint& entry_point = module.entry_points.front();
  Function& entry = module.function(entry_point.function);
  check_derivatives(entry_point, shape);
  if (shape.is_widened()) {
    simplify_for_widening(module, shape.subgroup_size());
  }

  std::vector<Instruction*> privates = private_variables(module);
  const Slots slots(module, shape, code_for(entry, shape));
  replace_built_ins(module, slots);

  flatten(entry,
          [&](const Instruction& instruction) { return is_meeting(module, instruction, shape); });
  Pieces pieces = cut_into_pieces(entry, slots);
  const std::vector<Instruction*> large = distribute(outline(entry, pieces, slots), pieces, slots);
  privates.insert(privates.end(), large.begin(), large.end());
  replicate(module, privates, slots);
  schedule(entry, pieces, slots);
  reuse_variables(entry, pieces);

  set_workgroup_size(module, entry_point, {shape.real_invocations(), 1, 1});
  return ir::Change::changed;
}

}  // namespace downshift::passes::resize
