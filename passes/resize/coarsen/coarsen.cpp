#include "passes/resize/coarsen/coarsen.h"

#include <numeric>

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/error.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/clone_slots.h"
#include "passes/resize/coarsen/prepare.h"
#include "passes/resize/coarsen/schedule.h"
#include "passes/resize/coarsen/speculate.h"
#include "passes/resize/coarsen/sync_points.h"

namespace downshift::passes::resize {
namespace {

using spv::BuiltIn;

// Derivatives work on four real lanes, which must then hold the right four logical ones.
void check_derivatives(ir::EntryPoint& entry_point, const Shape& shape) {
  if (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR) ||
      (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupLinearKHR) && shape.is_widened())) {
    throw ir::Error(
        "its derivative groups cannot be kept in a workgroup or subgroup larger than the driver's; "
        "for a large workgroup, `passes = quad_local_ids` makes them linear, which works");
  }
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
  // In a single round, the real subgroup's id is the logical one's, and is known to be uniform.
  if (shape.rounds > 1 || shape.real_lanes == 1) {
    replace_built_in(module, BuiltIn::SubgroupId,
                     [&](Builder& b) { return quotient(slots.local_index(b), size); });
  }
}

}  // namespace

ir::Change coarsen(Module& module, const Shape& shape) {
  ir::EntryPoint& entry_point = module.entry_points.front();
  Function& entry = module.function(entry_point.function);
  check_derivatives(entry_point, shape);
  if (shape.is_widened()) {
    simplify_for_widening(module, shape);
  }
  const Slots slots(module, shape);
  replace_built_ins(module, slots);
  prepare_for_slots(entry, slots);

  Sharing sharing;
  sharing.analyze(entry, slots);
  schedule(entry, sharing, slots);
  promote_to_values(entry);
  speculate(entry, sharing, slots);
  normalize_blocks(entry, shape);
  sharing.analyze(entry, slots);
  clone_for_slots(entry, sharing, slots);

  remove_dead_code(entry);
  join_straight_blocks(entry);
  slots.remove_unused_variables();
  set_workgroup_size(module, entry_point, {shape.real_invocations(), 1, 1});
  return ir::Change::changed;
}

}  // namespace downshift::passes::resize
