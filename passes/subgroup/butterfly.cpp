#include "passes/subgroup/butterfly.h"

#include <bit>

#include "passes/ir/decorations.h"

namespace downshift::passes::subgroup {
namespace {

// GPUs with more lanes than this run them as rows of 32, and shuffle between rows through memory.
constexpr uint32_t row_lanes = 32;

struct Partner {
  Value exists;
  Value lane;
};

// An active lane in the block of `width` lanes from `start` on.
Partner first_active(Value start, uint32_t width, const LaneMask& active, SizeRange sizes) {
  if (width == 32) {
    const Value word = active.word_of(start);
    const Value exists = is_nonzero(word);
    return {exists, start | (find_lsb(word) & (width - 1))};
  }
  const LaneMask up_to_end = active & LaneMask::below(start + width, sizes);
  const LaneMask block = up_to_end.without(LaneMask::below(start, sizes));
  const Value exists = !block.is_empty();
  return {exists, start | (block.first() & (width - 1))};
}

// The same for the block that pairs with this lane's own. `own_word` of the ballot holds this lane.
Partner partner_of(Value lane, Value own_word, uint32_t width, const LaneMask& active,
                   SizeRange sizes) {
  const Value start = (lane ^ width) & ~(width - 1);
  if (width >= 32) {
    return first_active(start, width, active, sizes);
  }
  const Value bits = (own_word >> (start & 31)) & ((1U << width) - 1);
  const Value exists = is_nonzero(bits);
  return {exists, width == 1 ? start : start | (find_lsb(bits) & (width - 1))};
}

// Both lanes of a pair must arrive at the same total.
Value in_lane_order(ReductionOperator op, Value mine, Value theirs, Value lane, Value their_lane) {
  if (op.commutes()) {
    return op.apply(mine, theirs);
  }
  const Value is_lower = lane < their_lane;
  const Value left = select(is_lower, mine, theirs);
  return op.apply(left, select(is_lower, theirs, mine));
}

// Whether this round joins the two halves of a subgroup of several rows. Each half has one total,
// so a broadcast can fetch it.
bool joins_rows(uint32_t width, const Device& device) {
  return width >= row_lanes && 2 * width == device.sizes.max &&
         device.has(Feature::subgroup_ballot);
}

Value plain_reduction(const Fold& fold, Value total, const Device& device) {
  Builder& b = total.builder();
  for (uint32_t width = 1; width < fold.span; width *= 2) {
    const bool by_broadcasts = joins_rows(width, device);
    const Value left = by_broadcasts ? broadcast(total, b.u32(0)) : total;
    const Value right = by_broadcasts ? broadcast(total, b.u32(width)) : shuffle_xor(total, width);
    const Value joined = fold.op.apply(left, right);
    if (fold.cluster || width >= device.sizes.min) {
      const Value lanes = fold.cluster ? *fold.cluster : subgroup_size(b, device.sizes);
      total = select(lanes > width, joined, total);
    } else if (by_broadcasts) {
      return joined;
    } else {
      total = joined;
    }
  }
  if (fold.op.commutes()) {
    return total;
  }
  // The lanes may differ in the sign of a zero, so all take the first one's.
  if (!fold.cluster && fold.span == device.sizes.max && device.has(Feature::subgroup_ballot)) {
    return broadcast(total, b.u32(0));
  }
  return shuffle(total, lane_id(b) & -fold.cluster.value_or(b.u32(fold.span)));
}

// Computes `formula` once, at the start of the entry point.
Value hoist(Builder& b, const ir::HelperName& name, ir::FunctionRef<Value(Builder&)> formula) {
  Module& module = b.module();
  ir::Id& variable = module.helper(name, &b.entry_point());
  if (variable == ir::Id::none) {
    constexpr auto storage = spv::StorageClass::Private;
    Builder start = Builder::at_start(module.function(b.entry_point().function).entry_block());
    const Value value = formula(start);
    variable = module.add_global(Op::OpVariable, value.type().pointer(storage).id(), {storage});
    set_name(module, variable, "downshift." + std::string(name.name));
    store(start.global_variable(variable), value);
  }
  return load(b.global_variable(variable));
}

// Whether this lane is in the upper of two blocks of `width` lanes.
Value is_upper(Builder& b, uint32_t width, LaneBits lane_bits) {
  const auto test = [&](Builder& here) { return is_nonzero(lane_id(here) & width); };
  return lane_bits == LaneBits::hoisted ? hoist(b, {"is_upper", width}, test) : test(b);
}

// Adds the total of the lower block to the prefixes of the upper one.
Value extend_prefix(ReductionOperator op, Value prefix, Value other, uint32_t width,
                    LaneBits lane_bits) {
  Builder& b = prefix.builder();
  const bool ignores_zeros = op.opcode == Op::OpGroupNonUniformIAdd ||
                             op.opcode == Op::OpGroupNonUniformBitwiseOr ||
                             op.opcode == Op::OpGroupNonUniformBitwiseXor;
  if (!ignores_zeros || prefix.type().width() != 32 || lane_bits != LaneBits::hoisted) {
    return select(is_upper(b, width, lane_bits), op.apply(other, prefix), prefix);
  }
  // A mask leaves a chain of operations, of which GPUs do two at a time.
  const Value mask = hoist(b, {"upper_mask", width}, [&](Builder& start) {
    return start.emit(
        Op::OpBitFieldSExtract, start.uint(),
        {lane_id(start), start.u32(static_cast<uint32_t>(std::countr_zero(width))), start.u32(1)});
  });
  return op.apply(other & bitcast(mask, other.type().scalar()), prefix);
}

// No lane has a bit set that is beyond a subgroup of varying size, so those rounds do nothing.
Value plain_scan(const Fold& fold, Value value, LaneBits lane_bits, const Device& device) {
  Builder& b = value.builder();
  const Value neighbour = shuffle_xor(value, 1);
  const Value is_odd = is_upper(b, 1, lane_bits);
  Value total = fold.op.apply(neighbour, value);
  Value prefix = fold.is_exclusive() ? select(is_odd, neighbour, fold.op.identity(b, value.type()))
                                     : select(is_odd, total, value);
  for (uint32_t width = 2; width < fold.span; width *= 2) {
    // The last inclusive prefix of a block is its total, and is ready a step sooner.
    const Value other = joins_rows(width, device)
                            ? broadcast(fold.is_exclusive() ? total : prefix, b.u32(width - 1))
                            : shuffle_xor(total, width);
    prefix = extend_prefix(fold.op, prefix, other, width, lane_bits);
    if (2 * width < fold.span) {
      total = fold.op.apply(other, total);
    }
  }
  return prefix;
}

}  // namespace

// Blocks beyond a subgroup of varying size are empty, so those rounds do nothing.
Value masked_butterfly(const Fold& fold, Value value, const LaneMask& active, SizeRange sizes) {
  Builder& b = value.builder();
  const Value lane = lane_id(b);
  const Value own_word = active.word_of(lane);
  Value total = value;
  Value prefix = fold.is_exclusive() ? fold.op.identity(b, value.type()) : value;

  for (uint32_t width = 1; width < fold.span; width *= 2) {
    if (width >= row_lanes && 2 * width == sizes.max && !fold.cluster) {
      // Each half has one total, so all lanes read the same two, which takes no true shuffle.
      const Partner low = first_active(b.u32(0), width, active, sizes);
      const Value low_total = shuffle(total, low.lane);
      if (fold.is_scan()) {
        return select(low.exists && lane >= width, fold.op.apply(low_total, prefix), prefix);
      }
      const Partner high = first_active(b.u32(width), width, active, sizes);
      const Value both = fold.op.apply(low_total, shuffle(total, high.lane));
      return select(low.exists && high.exists, both, total);
    }
    const Partner partner = partner_of(lane, own_word, width, active, sizes);
    const Value joins = fold.cluster ? partner.exists && *fold.cluster > width : partner.exists;
    const Value other = width == 1 ? shuffle_xor(total, 1) : shuffle(total, partner.lane);
    if (fold.is_scan()) {
      const Value follows = joins && partner.lane < lane;
      prefix = select(follows, fold.op.apply(other, prefix), prefix);
      if (width * 2 == fold.span) {
        break;  // The last total is not needed.
      }
    }
    total = select(joins, in_lane_order(fold.op, total, other, lane, partner.lane), total);
  }
  return fold.is_scan() ? prefix : total;
}

Value plain_butterfly(const Fold& fold, Value value, LaneBits lane_bits, const Device& device) {
  return fold.is_scan() ? plain_scan(fold, value, lane_bits, device)
                        : plain_reduction(fold, value, device);
}

}  // namespace downshift::passes::subgroup
