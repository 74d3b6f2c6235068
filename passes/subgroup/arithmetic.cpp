#include "passes/subgroup/arithmetic.h"

#include <algorithm>

#include "passes/subgroup/lane_mask.h"
#include "passes/subgroup/pieces.h"
#include "passes/subgroup/reduction_operator.h"

namespace downshift::passes::subgroup {
namespace {

using spv::GroupOperation;

// One reduction or scan, and the ways to compute it inside its helper function.
class Fold {
 public:
  // `span` bounds the number of lanes that a result draws on. `cluster` is the exact number, where
  // only a specialization constant tells it.
  Fold(ReductionOperator op, GroupOperation kind, uint32_t span, std::optional<Value> cluster,
       const Device& device)
      : op_(op), kind_(kind), span_(span), cluster_(cluster), device_(device) {}

  Value by_cheapest_route(Value value) const {
    if (value.type().is_bool()) {
      const LaneMask range = lanes_in_range(value.builder());
      return per_component(value, [&](Value flag) { return by_ballot(flag, range); });
    }
    const bool shuffles_are_dear =
        device_.moves() == MoveRoute::broadcasts || device_.moves() == MoveRoute::reductions;
    if (!shuffles_are_dear) {
      return by_butterfly(value);
    }
    return device_.has(Feature::subgroup_arithmetic) && !cluster_ ? cluster_by_cluster(value)
                                                                  : lane_by_lane(value);
  }

 private:
  bool is_scan() const {
    return kind_ == GroupOperation::InclusiveScan || kind_ == GroupOperation::ExclusiveScan;
  }

  // The lanes, active or not, whose values belong in this lane's result.
  LaneMask lanes_in_range(Builder& b) const {
    const SizeRange sizes = device_.sizes;
    if (is_scan()) {
      const Value lane = lane_id(b);
      return LaneMask::below(kind_ == GroupOperation::InclusiveScan ? lane + 1 : lane, sizes);
    }
    if (!cluster_ && span_ == sizes.max) {
      return LaneMask::below(b.u32(span_), sizes);
    }
    const Value width = cluster_ ? *cluster_ : b.u32(span_);
    const Value start = lane_id(b) & -width;
    const LaneMask up_to_end = LaneMask::below(start + width, sizes);
    return up_to_end.without(LaneMask::below(start, sizes));
  }

  Value by_ballot(Value flag, const LaneMask& range) const {
    switch (op_.opcode) {
      case Op::OpGroupNonUniformLogicalAnd:
        return (LaneMask::where(!flag, device_.sizes) & range).is_empty();
      case Op::OpGroupNonUniformLogicalOr:
        return !(LaneMask::where(flag, device_.sizes) & range).is_empty();
      default:
        return is_nonzero((LaneMask::where(flag, device_.sizes) & range).count() & 1);
    }
  }

  struct Partner {
    Value exists;
    Value lane;
  };

  // An active lane in the block of `width` lanes that pairs with this lane's own block.
  Partner partner_of(Value lane, uint32_t width, const LaneMask& active) const {
    if (width == 1) {
      const Value other = lane ^ 1;
      return {active.contains(other), other};
    }
    const Value start = (lane ^ width) & ~(width - 1);
    if (width <= 32) {
      const Value word = active.word_of(start);
      const Value bits = width == 32 ? word : (word >> (start & 31)) & ((1U << width) - 1);
      const Value exists = is_nonzero(bits);
      return {exists, start | (find_lsb(bits) & (width - 1))};
    }
    const LaneMask up_to_end = active & LaneMask::below(start + width, device_.sizes);
    const LaneMask block = up_to_end.without(LaneMask::below(start, device_.sizes));
    const Value exists = !block.is_empty();
    return {exists, start | (block.first() & (width - 1))};
  }

  // Blocks of 1, 2, 4... lanes are joined in pairs. Every active lane of a block holds the block's
  // total, so it can be fetched from any of them; the textbook's lane ^ width may be inactive.
  //
  //   value      a      .      c      d        (lane 1 is inactive)
  //   width 1    a      .      c+d    c+d      lane 0 has no partner
  //   width 2    a+c+d  .      a+c+d  a+c+d    lanes 2 and 3 both read lane 0
  //
  // A scan also adds what it fetches to its prefix, whenever the other block is the lower one.
  // Blocks beyond a subgroup of varying size are empty, so those rounds do nothing.
  Value by_butterfly(Value value) const {
    Builder& b = value.builder();
    const Value lane = lane_id(b);
    const LaneMask active = LaneMask::active(b, device_.sizes);
    Value total = value;
    Value prefix = kind_ == GroupOperation::ExclusiveScan ? op_.identity(b, value.type()) : value;

    for (uint32_t width = 1; width < span_; width *= 2) {
      const Partner partner = partner_of(lane, width, active);
      const Value joins = cluster_ ? partner.exists && *cluster_ > width : partner.exists;
      const Value other = shuffle(total, partner.lane);
      if (is_scan()) {
        const Value follows = joins && partner.lane < lane;
        prefix = select(follows, op_.apply(other, prefix), prefix);
        if (width * 2 == span_) {
          break;  // Nobody needs the last total.
        }
      }
      total = select(joins, in_lane_order(total, other, lane, partner.lane), total);
    }
    return is_scan() ? prefix : total;
  }

  // Both lanes of a pair must arrive at the same total.
  Value in_lane_order(Value mine, Value theirs, Value lane, Value their_lane) const {
    if (op_.commutes()) {
      return op_.apply(mine, theirs);
    }
    const Value is_lower = lane < their_lane;
    const Value left = select(is_lower, mine, theirs);
    return op_.apply(left, select(is_lower, theirs, mine));
  }

  // One native reduction for each cluster, to which the other lanes bring the identity.
  Value cluster_by_cluster(Value value) const {
    Builder& b = value.builder();
    const Value own_start = lane_id(b) & ~(span_ - 1);
    const Value identity = op_.identity(b, value.type());
    Value result = identity;
    for (uint32_t start = 0; start < device_.sizes.max; start += span_) {
      const Value is_own = own_start == start;
      result = select(is_own, reduce(op_.opcode, select(is_own, value, identity)), result);
    }
    return result;
  }

  // One broadcast for each lane, where a single shuffle would take as many.
  Value lane_by_lane(Value value) const {
    Builder& b = value.builder();
    const LaneMask range = lanes_in_range(b);
    const LaneMask wanted = LaneMask::active(b, device_.sizes) & range;
    Value result = op_.identity(b, value.type());
    for (uint32_t lane = 0; lane < device_.sizes.max; ++lane) {
      const Value with_lane = op_.apply(result, broadcast(value, b.u32(lane)));
      result = select(wanted.contains(b.u32(lane)), with_lane, result);
    }
    return result;
  }

  ReductionOperator op_;
  GroupOperation kind_;
  uint32_t span_;
  std::optional<Value> cluster_;
  const Device& device_;
};

const char* helper_name(GroupOperation kind) {
  switch (kind) {
    case GroupOperation::InclusiveScan:
      return "inclusive_scan";
    case GroupOperation::ExclusiveScan:
      return "exclusive_scan";
    case GroupOperation::ClusteredReduce:
      return "clustered_reduce";
    default:
      return "reduce";
  }
}

Value lower(Builder& b, const Instruction& instruction, const Device& device) {
  const ReductionOperator op{instruction.opcode};
  const GroupOperation kind = group_operation_of(instruction);
  const Value value = subject_of(b, instruction);
  const std::optional<Value> cluster = cluster_size_of(b, instruction);
  const uint32_t widest = device.sizes.max;

  if (cluster && !cluster->known()) {
    return b.call({helper_name(kind), op.opcode}, {value, *cluster},
                  [&](Builder&, Value operand, Value width) {
                    return Fold(op, kind, widest, width, device).by_cheapest_route(operand);
                  });
  }

  const auto span =
      static_cast<uint32_t>(cluster ? std::clamp<uint64_t>(*cluster->known(), 1, widest) : widest);
  if (span == 1) {
    return kind == GroupOperation::ExclusiveScan ? op.identity(b, value.type()) : value;
  }
  const bool is_reduction = cluster || kind == GroupOperation::Reduce;
  if (is_reduction && span == widest && can_reduce(device.native, device.sizes)) {
    return native_reduce(op.opcode, value, device);
  }
  return b.call({helper_name(kind), op.opcode, span}, {value}, [&](Builder&, Value operand) {
    return Fold(op, kind, span, std::nullopt, device).by_cheapest_route(operand);
  });
}

}  // namespace

Change lower_arithmetic(Module& module, Feature which, const Device& device) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!is_arithmetic(instruction) || feature_of(instruction) != which) {
      return std::nullopt;
    }
    return lower(b, instruction, device);
  });
}

Value fold_through_moves(Builder& b, const Instruction& instruction, Device device) {
  device.native =
      device.native - FeatureSet{Feature::subgroup_arithmetic, Feature::subgroup_clustered};
  return lower(b, instruction, device);
}

Change whole_clusters_to_reductions(Module& module, SizeRange sizes) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (feature_of(instruction) != Feature::subgroup_clustered) {
      return std::nullopt;
    }
    const std::optional<Value> cluster = cluster_size_of(b, instruction);
    if (!cluster || cluster->known().value_or(0) < sizes.max) {
      return std::nullopt;
    }
    return reduce(instruction.opcode, subject_of(b, instruction));
  });
}

}  // namespace downshift::passes::subgroup
