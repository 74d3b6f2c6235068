#include "passes/resize/coarsen/meetings.h"

#include <algorithm>
#include <bit>

#include "passes/ir/constants.h"
#include "passes/ir/error.h"
#include "passes/subgroup/ballot.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/moves.h"
#include "passes/subgroup/permutations.h"
#include "passes/subgroup/reduction_operator.h"
#include "passes/subgroup/vote.h"

namespace downshift::passes::resize {
namespace {

using spv::GroupOperation;
using subgroup::subject_of;
using subgroup::waits_for_workgroup;

// Splits one meeting. `arrive` and `leave` emit the first and last parts.
class Splitter {
 public:
  Splitter(Instruction& meeting, Block& before, const Slots& slots)
      : meeting_(meeting),
        slots_(slots),
        shape_(slots.shape()),
        arrive_(Builder::before(before.terminator())),
        leave_(Builder::before(meeting)) {}

  Exchange split() {
    if (meeting_.is(Op::OpNop)) {
      leave_.module().remove(meeting_);
      return {};
    }
    if (subgroup::is_arithmetic(meeting_)) {
      return split_arithmetic();
    }
    if (meeting_.is(Op::OpGroupNonUniformShuffle)) {
      if (const std::optional<uint64_t> lane = known_integer(arrive_.module(), meeting_.id(2))) {
        return split_broadcast(static_cast<uint32_t>(*lane % shape_.subgroup_size()));
      }
    }
    return subgroup::is_move(meeting_) ? split_move() : split_barrier();
  }

 private:
  Exchange split_barrier() {
    Module& module = leave_.module();
    const bool is_for_workgroup = waits_for_workgroup(module, meeting_);
    module.remove(meeting_);
    return {
        .once = [barrier = &meeting_](Builder& b) { b.emit(barrier->opcode, barrier->operands); },
        .only_if_reached = is_for_workgroup};
  }

  // The lanes that one result draws on are `local` slots in each of `across` real lanes. The slots
  // run in lane order, so what a slot finds in the running total is also its share of a scan.
  Exchange split_arithmetic() {
    const subgroup::ReductionOperator op{meeting_.opcode};
    const GroupOperation kind = subgroup::group_operation_of(meeting_);
    const bool is_scan =
        kind == GroupOperation::InclusiveScan || kind == GroupOperation::ExclusiveScan;
    const uint32_t width = lanes_in_result();
    const uint32_t local = std::min(width, shape_.lanes_per_invocation);
    const uint32_t across = width / local;
    const uint32_t groups = shape_.slots() / local;

    const Value value = subject_of(arrive_, meeting_);
    const Id identity = op.identity(arrive_, value.type()).id();
    const PrivateArray totals = slots_.add_array(value.type(), groups, identity);
    const PrivateArray results = slots_.add_array(value.type(), groups);

    const Value group = group_of(arrive_, local);
    const Value without_own = totals.load(group);
    const Value with_own = op.apply(without_own, value);
    totals.store(group, with_own);

    const Value shared = results.load(group_of(leave_, local));
    const Value prefix = kind == GroupOperation::InclusiveScan ? with_own : without_own;
    finish(is_scan ? op.apply(shared, leave_.value(prefix.id())) : shared);

    return {.once = [=, &slots = slots_](Builder& b) {
      const auto across_lanes = [&](Value total) {
        if (across == 1) {
          return is_scan ? b.value(identity) : total;
        }
        if (across < slots.shape().real_lanes) {
          return subgroup::emit_in_subgroup(
              b, op.opcode, total.type(), {GroupOperation::ClusteredReduce, total, b.u32(across)});
        }
        return subgroup::emit_in_subgroup(
            b, op.opcode, total.type(),
            {is_scan ? GroupOperation::ExclusiveScan : GroupOperation::Reduce, total});
      };
      slots.repeat(b, groups, [&](Value index) {
        results.store(index, across_lanes(totals.load(index)));
        totals.store(index, b.value(identity));
      });
    }};
  }

  // Which run of `length` slots the current one is in.
  Value group_of(Builder& b, uint32_t length) const {
    return length == shape_.slots() ? b.u32(0) : slots_.current(b) / length;
  }

  uint32_t lanes_in_result() {
    if (!subgroup::feature_of(meeting_)) {
      throw ir::Error(describe(meeting_) +
                      " is a partitioned operation, which subgroup_size hides");
    }
    const std::optional<Value> cluster = subgroup::cluster_size_of(arrive_, meeting_);
    const uint64_t width = cluster ? cluster->known().value_or(1) : shape_.subgroup_size();
    return std::bit_floor(
        static_cast<uint32_t>(std::clamp<uint64_t>(width, 1, shape_.subgroup_size())));
  }

  // Lane n is in slot n % k of real lane n / k, so only that slot has to leave its value.
  Exchange split_broadcast(uint32_t lane) {
    const uint32_t k = shape_.lanes_per_invocation;
    const Value value = subject_of(arrive_, meeting_);
    const PrivateArray offers = slots_.add_array(value.type(), shape_.rounds);
    const PrivateArray results = slots_.add_array(value.type(), shape_.rounds);
    const Value round = group_of(arrive_, k);
    const Value is_source = (slots_.current(arrive_) & (k - 1)) == lane % k;
    const Value earlier = offers.load(round);
    offers.store(round, select(is_source, value, earlier));
    finish(results.load(group_of(leave_, k)));

    return {.once = [=, &slots = slots_](Builder& b) {
      slots.repeat(b, slots.shape().rounds, [&](Value index) {
        const Value offer = offers.load(index);
        const bool is_here = slots.shape().real_lanes == 1;
        results.store(index, is_here ? offer : subgroup::broadcast(offer, b.u32(lane / k)));
      });
    }};
  }

  Exchange split_move() {
    const Value value = subject_of(arrive_, meeting_);
    const Value slot = slots_.current(arrive_);
    const PrivateArray values = slots_.add_per_slot(value.type());
    values.store(slot, value);
    const SizeRange sizes = {shape_.subgroup_size(), shape_.subgroup_size()};
    const uint32_t k = shape_.lanes_per_invocation;
    const auto offer_to = [=](Value to, const Instruction& move) {
      const Value from = subgroup::source_lane(move, to & (k - 1), sizes) & (k - 1);
      return values.load((to & ~(k - 1)) | from);
    };
    if (reach_of_move() <= k) {
      finish(offer_to(slots_.current(leave_), meeting_));
      return {};
    }

    Module& module = arrive_.module();
    const Id result = slots_.add_private(value.type());
    const Slots& slots = slots_;
    const uint32_t last_real_lane = shape_.real_lanes - 1;
    Exchange exchange;
    if (is_constant(module, meeting_.id(2))) {
      // Every real lane wants the same slot, so one shuffle will do.
      const Instruction& move = module.make(meeting_.opcode, Id::none, Id::none, meeting_.operands);
      exchange.for_slot = [=, &slots, &move](Value to) {
        const Value offered = offer_to(to, move);
        const Value source = subgroup::source_lane(move, slots.lane_of(to), sizes);
        store(to.builder().value(result), subgroup::shuffle(offered, source / k & last_real_lane));
      };
    } else {
      const PrivateArray sources = slots_.add_per_slot(arrive_.uint());
      sources.store(slot, subgroup::source_lane(meeting_, slots_.lane_of(slot), sizes));
      exchange.for_slot = [=, shape = shape_](Value to) {
        store(to.builder().value(result), fetch(values, to, sources.load(to), shape));
      };
    }
    finish(load(leave_.value(result)));
    return exchange;
  }

  // The width of the aligned run of lanes that the move stays inside.
  uint64_t reach_of_move() {
    std::optional<uint64_t> reach;
    if (meeting_.is(Op::OpGroupNonUniformQuadBroadcast, Op::OpGroupNonUniformQuadSwap)) {
      reach = 4;
    } else if (meeting_.is(Op::OpGroupNonUniformShuffleXor)) {
      const std::optional<uint64_t> mask = known_integer(arrive_.module(), meeting_.id(2));
      reach = mask ? std::optional(*mask + 1) : std::nullopt;
    } else if (const std::optional<Value> cluster = subgroup::cluster_size_of(arrive_, meeting_)) {
      reach = cluster->known();
    }
    return std::min<uint64_t>(reach.value_or(UINT64_MAX), shape_.subgroup_size());
  }

  // Each real lane may want another slot, so all are shuffled and one is kept.
  static Value fetch(const PrivateArray& values, Value to, Value source, const Shape& shape) {
    const uint32_t k = shape.lanes_per_invocation;
    const Value real_lane = source / k & (shape.real_lanes - 1);
    const Value wanted = source & (k - 1);
    const auto offer = [&](uint32_t from) {
      const Value slot = shape.rounds == 1 ? to.builder().u32(from) : (to & ~(k - 1)) | from;
      return subgroup::shuffle(values.load(slot), real_lane);
    };
    Value result = offer(0);
    for (uint32_t from = 1; from < k; ++from) {
      const Value theirs = offer(from);
      result = select(wanted == from, theirs, result);
    }
    return result;
  }

  void finish(Value result) { meeting_.become(Op::OpCopyObject, {result}); }

  Instruction& meeting_;
  const Slots& slots_;
  const Shape& shape_;
  Builder arrive_;
  Builder leave_;
};

}  // namespace

// A move from a known lane is the cheapest meeting and a reduction the next, so all that can become
// one of those does.
void simplify_for_widening(Module& module, uint32_t size) {
  const subgroup::Device device = {.native = {Feature::subgroup_arithmetic}, .sizes = {size, size}};
  for_each_instruction(module, [&](Instruction& move) {
    if (move.is(Op::OpGroupNonUniformBroadcast) && known_integer(module, move.id(2))) {
      move.opcode = Op::OpGroupNonUniformShuffle;
    }
  });
  subgroup::lower_votes(module, device);
  subgroup::elect_to_ballot(module, device.sizes);
  subgroup::lower_broadcasts(module, device);
  subgroup::lower_lane_masks(module, device.sizes);
  subgroup::lower_ballots(module, device);
}

bool is_meeting(Module& module, const Instruction& instruction, const Shape& shape) {
  if (instruction.is(Op::OpNop)) {
    return true;
  }
  return shape.is_widened() ? subgroup::joins_lanes(instruction)
                            : waits_for_workgroup(module, instruction);
}

Exchange split_meeting(Instruction& meeting, Block& before, const Slots& slots) {
  return Splitter(meeting, before, slots).split();
}

}  // namespace downshift::passes::resize
