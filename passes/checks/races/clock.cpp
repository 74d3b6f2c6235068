#include "passes/checks/races/clock.h"

#include <algorithm>
#include <bit>

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::checks {
namespace {

constexpr uint32_t least_time_bits = 8;
constexpr uint32_t least_hash_bits = 12;
constexpr uint32_t latest_time_words = 2;

constexpr Wording clock_runs_out = {
    "passes {number} barriers, after which races in its workgroup are not checked",
    "Check a shorter run of this shader."};

Value subgroup_id(Builder& b) {
  return load_built_in(b, spv::BuiltIn::SubgroupId, b.uint());
}

uint32_t bits_to_count(uint32_t things) {
  return static_cast<uint32_t>(std::bit_width(things - 1));
}

}  // namespace

std::optional<Clock> Clock::make(CheckedShader& shader, const Synchronization& synchronization,
                                 uint32_t accesses) {
  Clock clock;
  clock.invocation_bits_ = bits_to_count(shader.invocations());
  clock.time_shift_ = std::max(clock.invocation_bits_ + bits_to_count(accesses), least_hash_bits);
  clock.subgroup_size_ = shader.subgroup_size();
  if (clock.time_shift_ + least_time_bits > 32) {
    return std::nullopt;
  }
  const Type word = Type::uint(shader.module);
  clock.now_ = add_private_variable(word, "now");
  clock.interval_start_ = add_private_variable(word, "interval_start");
  if (synchronization.subgroup_barriers.empty()) {
    return clock;
  }
  shader.require_subgroups(spv::Capability::GroupNonUniform);
  clock.interval_parity_ = add_private_variable(word, "interval_parity");
  clock.subgroups_ = shader.workgroup_shadow.allocate(latest_time_words + shader.invocations());
  return clock.subgroups_ ? std::optional(clock) : std::nullopt;
}

Value Clock::time(Builder& b) const {
  return load(b.global_variable(now_)) & -tick();
}

// Once time has run out it stands still, and the interval starts above every stamp.
void Clock::advance(const Instruction& barrier, Value latest) const {
  Builder& b = latest.builder();
  const uint32_t end = -tick();
  const Value next = min(latest, end - tick()) + tick();
  store(b.global_variable(now_), next | local_index(b));
  const Value start = b.global_variable(interval_start_);
  const bool starts_interval = subgroup::waits_for_workgroup(b.module(), barrier);
  store(start, select(next == end, ~0U, starts_interval ? next : load(start)));
}

void Clock::instrument(CheckedShader& shader, const Synchronization& synchronization) const {
  // Time starts at 1, so that a word of zero is no stamp.
  shader.at_start.emplace_back([clock = *this](Builder& b) {
    store(b.global_variable(clock.now_), local_index(b) | clock.tick());
    store(b.global_variable(clock.interval_start_), clock.tick());
    if (clock.subgroups_) {
      clock.subgroups_->store(local_index(b) + latest_time_words, subgroup_id(b));
      workgroup_barrier(b);
    }
  });

  for (Instruction* barrier : synchronization.workgroup_barriers) {
    Builder before = Builder::before(*barrier);
    Builder after = Builder::after(*barrier);
    if (!subgroups_) {
      advance(*barrier, time(after));
      continue;
    }
    const Value parity = load(before.global_variable(interval_parity_));
    subgroups_->update(Op::OpAtomicUMax, parity, {time(before)});
    store(before.global_variable(interval_parity_), parity ^ 1);
    order_workgroup_memory(*barrier);
    advance(*barrier, subgroups_->load(after.value(parity.id())));
  }

  // A lane that skipped a barrier catches up at the next.
  const bool may_skip =
      !std::ranges::all_of(synchronization.subgroup_barriers, [&](const Instruction* one) {
        return shader.is_reached_together(*one, spv::Scope::Subgroup);
      });
  if (may_skip) {
    shader.require_subgroups(spv::Capability::GroupNonUniformArithmetic);
  }
  for (Instruction* barrier : synchronization.subgroup_barriers) {
    Builder b = Builder::after(*barrier);
    advance(*barrier, may_skip ? subgroup::reduce(Op::OpGroupNonUniformUMax, time(b)) : time(b));
  }

  for (const auto* barriers :
       {&synchronization.workgroup_barriers, &synchronization.subgroup_barriers}) {
    if (!barriers->empty()) {
      const SiteIndex site = shader.add_site(
          *barriers->back(),
          {.check = Check::races, .wording = clock_runs_out, .number = (~0U >> time_shift_) - 1});
      shader.at_end.emplace_back(
          [&recorder = shader.recorder, start = interval_start_, site](Builder& b) {
            recorder.record(load(b.global_variable(start)) == ~0U, site);
          });
      break;
    }
  }
}

Value Clock::stamp(Builder& b, uint32_t access) const {
  return load(b.global_variable(now_)) | access << invocation_bits_;
}

Value Clock::access_of(Value stamp) const {
  return (stamp & (tick() - 1)) >> invocation_bits_;
}

Value Clock::invocation_of(Value stamp) const {
  return stamp & ((1U << invocation_bits_) - 1);
}

Value Clock::is_rival(Value stamp) const {
  Builder& b = stamp.builder();
  const Value is_recent = stamp >= load(b.global_variable(interval_start_));
  return is_recent && invocation_of(stamp ^ load(b.global_variable(now_))) != 0;
}

Value Clock::dated(Value hash) const {
  const Value high_bits = hash >> (32 - time_shift_);
  return time(hash.builder()) | high_bits;
}

Value Clock::is_other_recent_hash(Value theirs, Value mine) const {
  const Value is_recent = theirs >= load(theirs.builder().global_variable(interval_start_));
  return is_recent && ((theirs ^ mine) & (tick() - 1)) != 0;
}

// A shader without subgroup barriers is taken to fill its subgroups in order.
Value Clock::is_from_own_subgroup(Value stamp) const {
  Builder& b = stamp.builder();
  const Value other = invocation_of(stamp);
  if (!subgroups_) {
    return (other ^ local_index(b)) < subgroup_size_;
  }
  const Value theirs = subgroups_->load(other + latest_time_words);
  return theirs == subgroup_id(b);
}

Value Clock::is_before_subgroup_barrier(Value stamp) const {
  const Value is_earlier = stamp < time(stamp.builder());
  return is_earlier && is_from_own_subgroup(stamp);
}

}  // namespace downshift::passes::checks
