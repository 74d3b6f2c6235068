#include "passes/checks/barriers.h"

#include <algorithm>

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::checks {
namespace {

constexpr Wording divergent_barrier = {
    "reaches a barrier that only {0} of {1} invocations reach",
    "Move the barrier out of the branch, and return only after the last one."};

void count_arrivals(CheckedShader& shader, Instruction& barrier, ShadowArray counters,
                    uint32_t counter) {
  const SiteIndex site =
      shader.add_site(barrier, {.check = Check::barriers, .wording = divergent_barrier});
  Builder b = Builder::before(barrier);
  counters.update(Op::OpAtomicIAdd, b.u32(counter), {b.u32(1)});
  workgroup_barrier(b);
  const Value arrived = counters.load(b.u32(counter));
  const Value invocations = local_count(b);
  shader.recorder.record(arrived != invocations, site, {arrived, invocations});

  order_workgroup_memory(barrier);
  Builder after = Builder::after(barrier);
  counters.update(Op::OpAtomicIAdd, after.u32(counter), {after.u32(~0U)});
}

void wait_for_the_rest(Builder& b, ShadowArray counters) {
  const Value finished = b.u32(0);
  counters.update(Op::OpAtomicIAdd, finished, {b.u32(1)});
  b.while_loop(
      {b.u32(0)}, [&](ir::Values seen) { return seen[0] < local_count(b); },
      [&](ir::Values) {
        workgroup_barrier(b);
        const Value seen = counters.load(finished);
        workgroup_barrier(b);
        return std::vector{seen};
      });
}

}  // namespace

void check_barriers(CheckedShader& shader) {
  std::vector<Instruction*> barriers;
  std::ranges::copy_if(shader.code, std::back_inserter(barriers), [&](const Instruction* one) {
    return subgroup::waits_for_workgroup(shader.module, *one);
  });
  const auto may_diverge = [&](const Instruction* barrier) {
    return !shader.is_reached_together(*barrier, spv::Scope::Workgroup);
  };
  const auto suspects = static_cast<uint32_t>(std::ranges::count_if(barriers, may_diverge));
  if (suspects == 0) {
    return;
  }
  // Counter 0 is for the invocations that have finished.
  const auto counters = has_workgroups(shader.entry_point)
                            ? shader.workgroup_shadow.allocate(1 + suspects)
                            : std::nullopt;
  if (!counters) {
    shader.leave_unchecked("barriers are not checked, for lack of workgroup memory");
    return;
  }

  uint32_t counter = 0;
  for (Instruction* barrier : barriers) {
    if (may_diverge(barrier)) {
      count_arrivals(shader, *barrier, *counters, ++counter);
    } else {
      Builder b = Builder::before(*barrier);
      workgroup_barrier(b);
    }
  }
  shader.at_end.emplace_back([counters](Builder& b) { wait_for_the_rest(b, *counters); });
}

}  // namespace downshift::passes::checks
