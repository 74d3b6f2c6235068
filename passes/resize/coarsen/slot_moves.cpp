// Logical lane n is slot n / real_lanes of real lane n % real_lanes. So a move is a choice among
// the slots of a real lane, made by selects, and a real shuffle.

#include <algorithm>
#include <span>

#include "passes/resize/coarsen/exchange.h"
#include "passes/resize/coarsen/sync_points.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::resize {
namespace {

// Which slot gives its value to `slot` in a permutation by `amount`.
using Permutation = ir::FunctionRef<size_t(size_t slot, size_t amount)>;

// A barrel shifter: one stage of selects for each bit of `amount` below `limit`.
PerSlot permute_slots(PerSlot values, Value amount, size_t limit, Permutation source) {
  const std::optional<uint64_t> known = amount.known();
  for (size_t bit = 1; bit < limit; bit *= 2) {
    if (known && (*known & bit) == 0) {
      continue;
    }
    const std::optional<Value> is_set = known ? std::nullopt : std::optional((amount & bit) != 0);
    PerSlot next;
    for (size_t slot = 0; slot < values.size(); ++slot) {
      const Value moved = values[source(slot, bit)];
      next.push_back(is_set ? select(*is_set, moved, values[slot]) : moved);
    }
    values = std::move(next);
  }
  return values;
}

// Within aligned runs of `run` slots.
PerSlot rotate_slots(const PerSlot& values, Value amount, size_t run) {
  return permute_slots(values, amount, run, [&](size_t slot, size_t step) {
    return slot - slot % run + (slot + step) % run;
  });
}

class SlotMove {
 public:
  SlotMove(const Exchange& move, const Shape& shape)
      : move_(move.operation),
        values_(move.subject),
        selectors_(move.selector),
        b_(values_.front().builder()),
        real_lanes_(shape.real_lanes),
        width_(std::min(cluster_width(move_, shape), real_lanes_ * shape.slots_per_round)) {}

  PerSlot emit() {
    const Value selector = selectors_.front();
    if (!std::ranges::all_of(selectors_, [&](Value own) { return own.id() == selector.id(); })) {
      return gather();
    }
    switch (move_.opcode) {
      case Op::OpGroupNonUniformShuffle:
        return PerSlot(values_.size(), broadcast(selector));
      case Op::OpGroupNonUniformShuffleXor:
        return butterfly(selector);
      case Op::OpGroupNonUniformShuffleUp:
        return rotate(selector.known() ? b_.u32(static_cast<uint32_t>(-*selector.known()))
                                       : -selector);
      default:
        return rotate(selector);
    }
  }

 private:
  Value real_lane() const { return real_lanes_ == 1 ? b_.u32(0) : subgroup::lane_id(b_); }

  Value real_shuffle(Value value, Value lane) const {
    if (real_lanes_ == 1) {
      return value;
    }
    return lane.known() ? subgroup::broadcast(value, lane) : subgroup::shuffle(value, lane);
  }

  PerSlot xor_slots(Value mask) const {
    return permute_slots(values_, quotient(mask, real_lanes_), values_.size(),
                         [](size_t slot, size_t bit) { return slot ^ bit; });
  }

  // The selects for the other slots are dead code.
  Value broadcast(Value lane) const {
    const Value offered = xor_slots(lane).front();
    return real_shuffle(offered, remainder(lane, real_lanes_));
  }

  PerSlot butterfly(Value mask) const {
    PerSlot results = xor_slots(mask);
    const Value real_mask = remainder(mask, real_lanes_);
    if (real_mask.known() != 0) {
      for (Value& value : results) {
        value = subgroup::emit_in_subgroup(b_, move_.opcode, value.type(), {value, real_mask});
      }
    }
    return results;
  }

  // A relative shuffle is undefined past either end, so it may wrap around too.
  PerSlot rotate(Value delta) const {
    const size_t run = width_ / real_lanes_;
    PerSlot results = rotate_slots(values_, quotient(delta, real_lanes_), run);
    const Value real_delta = remainder(delta, real_lanes_);
    if (real_delta.known() == 0) {
      return results;
    }
    // The lowest lanes are read by those that wrap around, which want the next slot.
    const Value lane = real_lane();
    const Value offers_next = lane < real_delta;
    const Value source = remainder(lane + real_delta, real_lanes_);
    const PerSlot next = rotate_slots(results, b_.u32(1), run);
    for (size_t slot = 0; slot < results.size(); ++slot) {
      results[slot] = real_shuffle(select(offers_next, next[slot], results[slot]), source);
    }
    return results;
  }

  Value source_lane(size_t slot) const {
    const Value selector = selectors_[slot];
    if (move_.is(Op::OpGroupNonUniformShuffle)) {
      return selector;
    }
    const Value lane = real_lane() + slot * real_lanes_;
    if (move_.is(Op::OpGroupNonUniformShuffleXor)) {
      return lane ^ selector;
    }
    const Value moved =
        move_.is(Op::OpGroupNonUniformShuffleUp) ? lane - selector : lane + selector;
    const Value within = moved & (width_ - 1);
    return within | (lane & ~(width_ - 1));
  }

  // Each lane may want another slot. Offering every slot to every slot takes quadratic time and
  // code, but real patterns have few distances between the two. So this loops over the distances
  // that occur, in the manner of a waterfall loop.
  PerSlot gather() const {
    constexpr uint32_t word_bits = 32;
    constexpr uint32_t most_slots_unrolled = 2;
    const auto slots = static_cast<uint32_t>(values_.size());
    PerSlot lanes;
    PerSlot distances;
    for (uint32_t slot = 0; slot < slots; ++slot) {
      const Value source = source_lane(slot);
      lanes.push_back(remainder(source, real_lanes_));
      distances.push_back(remainder(quotient(source, real_lanes_) + (slots - slot), slots));
    }
    const auto fetch = [&](Value distance, PerSlot& results) {
      const PerSlot offered = rotate_slots(values_, distance, slots);
      for (uint32_t slot = 0; slot < slots; ++slot) {
        const Value theirs = real_shuffle(offered[slot], lanes[slot]);
        results[slot] = select(distances[slot] == distance, theirs, results[slot]);
      }
    };

    PerSlot carried = values_;
    if (slots <= most_slots_unrolled) {
      for (uint32_t distance = 0; distance < slots; ++distance) {
        fetch(b_.u32(distance), carried);
      }
      return carried;
    }
    Value wanted = b_.u32(0);
    for (const Value& distance : distances) {
      wanted = wanted | b_.u32(1) << (slots > word_bits ? distance & (word_bits - 1) : distance);
    }
    carried.push_back(real_lanes_ == 1 ? wanted
                                       : subgroup::reduce(Op::OpGroupNonUniformBitwiseOr, wanted));
    carried = b_.while_loop(
        carried, [](ir::Values now) { return now.back() != 0; },
        [&](ir::Values now) {
          PerSlot next(now.begin(), now.end());
          const Value lowest = find_lsb(now.back());
          for (uint32_t base = 0; base < slots; base += word_bits) {
            fetch(lowest + base, next);
          }
          next.back() = now.back() & (now.back() - 1);
          return next;
        });
    carried.pop_back();
    return carried;
  }

  const Instruction& move_;
  const PerSlot& values_;
  const PerSlot& selectors_;
  Builder& b_;
  uint32_t real_lanes_;
  uint32_t width_;  // The lanes within which a rotation wraps around.
};

}  // namespace

PerSlot move_between_slots(const Exchange& move, const Shape& shape) {
  return SlotMove(move, shape).emit();
}

}  // namespace downshift::passes::resize
