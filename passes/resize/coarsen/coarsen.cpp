#include "passes/resize/coarsen/coarsen.h"

#include "passes/ir/error.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/built_ins.h"
#include "passes/resize/coarsen/clone_slots.h"
#include "passes/resize/coarsen/counted_loops.h"
#include "passes/resize/coarsen/prepare.h"
#include "passes/resize/coarsen/schedule.h"
#include "passes/resize/coarsen/speculate.h"
#include "passes/resize/coarsen/sync_points.h"

namespace downshift::passes::resize {
namespace {

// Derivatives work on four real lanes, which must then hold the right four logical ones.
void check_derivatives(ir::EntryPoint& entry_point, const Shape& shape) {
  if (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR) ||
      (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupLinearKHR) && shape.is_widened())) {
    throw ir::Error(
        "its derivative groups cannot be kept in a workgroup or subgroup larger than the driver's; "
        "for a large workgroup, `passes = quad_local_ids` makes them linear, which works");
  }
}

bool asks_for_unrolling(Module& module) {
  bool asks = false;
  for_each_instruction(module, [&](const Instruction& merge) {
    asks = asks || (merge.is(Op::OpLoopMerge) &&
                    (merge.literal(2) & static_cast<uint32_t>(spv::LoopControlMask::Unroll)) != 0);
  });
  return asks;
}

// A region that turns out to be uniform lays bare the divergent jumps in the constructs inside it.
void schedule_until_done(Function& entry, Sharing& sharing, const Slots& slots) {
  constexpr uint32_t most_passes = 64;
  sharing.analyze(entry, slots);
  sharing.forget_deep_branches(Layout(entry, [](const Instruction&) { return false; }));
  for (uint32_t pass = 0; pass < most_passes; ++pass) {
    schedule(entry, sharing, slots);
    remove_unreachable_code(entry);
    promote_to_values(entry);
    speculate(entry, sharing, slots);
    normalize_blocks(entry, slots.shape());
    sharing.analyze(entry, slots);
    if (is_scheduled(entry, sharing, slots.shape())) {
      return;
    }
  }
}

}  // namespace

ir::Change coarsen(Module& module, Shape shape) {
  shape.unrolls_loops = shape.unrolls_loops || asks_for_unrolling(module);
  ir::EntryPoint& entry_point = module.entry_points.front();
  Function& entry = module.function(entry_point.function);
  check_derivatives(entry_point, shape);
  if (shape.is_widened()) {
    simplify_for_widening(module, shape);
  }
  const Slots slots(module, shape);
  replace_built_ins(module, slots);
  prepare_for_slots(entry, slots);
  recognize_subgroup_ids(entry, slots);

  Sharing sharing;
  schedule_until_done(entry, sharing, slots);
  keep_barrier_loops_rolled(entry);
  clone_for_slots(entry, sharing, slots);

  remove_dead_code(entry);
  join_straight_blocks(entry);
  slots.remove_unused_variables();
  set_workgroup_size(module, entry_point, {shape.real_invocations(), 1, 1});
  return ir::Change::changed;
}

}  // namespace downshift::passes::resize
