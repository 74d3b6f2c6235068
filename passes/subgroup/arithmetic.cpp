#include "passes/subgroup/arithmetic.h"

#include <algorithm>

#include "passes/subgroup/butterfly.h"
#include "passes/subgroup/scalarize.h"

namespace downshift::passes::subgroup {
namespace {

using spv::GroupOperation;

// What the lowered code makes of the set of active lanes.
enum class Activity {
  all,     // It is known to be the whole subgroup.
  tested,  // A branch takes the short way if it is.
  any,     // No branch is wanted.
};

// The ways to compute one reduction or scan inside its helper function.
class FoldEmitter {
 public:
  FoldEmitter(const Fold& fold, Activity activity, const Device& device)
      : fold_(fold), activity_(activity), device_(device) {}

  Value by_cheapest_route(Value value) const {
    if (value.type().is_bool()) {
      const LaneMask range = lanes_in_range(value.builder());
      return per_component(value, [&](Value flag) { return by_ballot(flag, range); });
    }
    const bool shuffles_are_slow =
        device_.moves() == MoveRoute::broadcasts || device_.moves() == MoveRoute::reductions;
    if (!shuffles_are_slow) {
      return by_butterfly(value);
    }
    return device_.has(Feature::subgroup_arithmetic) && !fold_.cluster ? cluster_by_cluster(value)
                                                                       : lane_by_lane(value);
  }

 private:
  // The lanes, active or not, whose values belong in this lane's result.
  LaneMask lanes_in_range(Builder& b) const {
    const SizeRange sizes = device_.sizes;
    if (fold_.is_scan()) {
      const Value lane = lane_id(b);
      return LaneMask::below(fold_.is_exclusive() ? lane : lane + 1, sizes);
    }
    if (!fold_.cluster && fold_.span == sizes.max) {
      return LaneMask::below(b.u32(fold_.span), sizes);
    }
    const Value width = fold_.cluster.value_or(b.u32(fold_.span));
    const Value start = lane_id(b) & -width;
    const LaneMask up_to_end = LaneMask::below(start + width, sizes);
    return up_to_end.without(LaneMask::below(start, sizes));
  }

  Value by_ballot(Value flag, const LaneMask& range) const {
    switch (fold_.op.opcode) {
      case Op::OpGroupNonUniformLogicalAnd:
        return (LaneMask::where(!flag, device_.sizes) & range).is_empty();
      case Op::OpGroupNonUniformLogicalOr:
        return !(LaneMask::where(flag, device_.sizes) & range).is_empty();
      default:
        return is_nonzero((LaneMask::where(flag, device_.sizes) & range).count() & 1);
    }
  }

  Value by_butterfly(Value value) const {
    Builder& b = value.builder();
    const auto plain = [&] {
      return plain_butterfly(fold_, value,
                             activity_ == Activity::all ? LaneBits::hoisted : LaneBits::in_line,
                             device_);
    };
    if (activity_ == Activity::all) {
      return plain();
    }
    const LaneMask active = LaneMask::active(b, device_.sizes);
    const auto masked = [&] { return masked_butterfly(fold_, value, active, device_.sizes); };
    // Finding partners is too small a part of one round, or of emulated shuffles, to branch around.
    if (activity_ == Activity::any || fold_.span == 2 || device_.moves() != MoveRoute::shuffle) {
      return masked();
    }
    return b.if_else(LaneMask::whole(b, device_.sizes).without(active).is_empty(), plain, masked);
  }

  // One native reduction for each cluster, to which the other lanes bring the identity.
  Value cluster_by_cluster(Value value) const {
    Builder& b = value.builder();
    const Value own_start = lane_id(b) & ~(fold_.span - 1);
    const Value identity = fold_.op.identity(b, value.type());
    Value result = identity;
    for (uint32_t start = 0; start < device_.sizes.max; start += fold_.span) {
      const Value is_own = own_start == start;
      result = select(is_own, reduce(fold_.op.opcode, select(is_own, value, identity)), result);
    }
    return result;
  }

  // One broadcast for each lane, where a single shuffle would take as many.
  Value lane_by_lane(Value value) const {
    Builder& b = value.builder();
    const LaneMask active = activity_ == Activity::all ? LaneMask::whole(b, device_.sizes)
                                                       : LaneMask::active(b, device_.sizes);
    const LaneMask wanted = active & lanes_in_range(b);
    Value result = fold_.op.identity(b, value.type());
    for (uint32_t lane = 0; lane < device_.sizes.max; ++lane) {
      const Value with_lane = fold_.op.apply(result, broadcast(value, b.u32(lane)));
      result = select(wanted.contains(b.u32(lane)), with_lane, result);
    }
    return result;
  }

  Fold fold_;
  Activity activity_;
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

Value lower_fold(Builder& b, const Instruction& instruction, Activity activity,
                 const Device& device) {
  const ReductionOperator op{instruction.opcode};
  const GroupOperation kind = group_operation_of(instruction);
  const Value value = subject_of(b, instruction);
  const std::optional<Value> cluster = cluster_size_of(b, instruction);
  const uint32_t widest = device.sizes.max;

  if (cluster && !cluster->known()) {
    return b.call({helper_name(kind), op.opcode, activity}, {value, *cluster},
                  [&](Builder&, Value operand, Value width) {
                    return FoldEmitter({op, kind, widest, width}, activity, device)
                        .by_cheapest_route(operand);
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
  return b.call({helper_name(kind), op.opcode, activity, span}, {value},
                [&](Builder&, Value operand) {
                  return FoldEmitter({op, kind, span, std::nullopt}, activity, device)
                      .by_cheapest_route(operand);
                });
}

}  // namespace

Change lower_arithmetic(Module& module, Feature which, const FullyActive& fully_active,
                        const Device& device) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!is_arithmetic(instruction) || feature_of(instruction) != which) {
      return std::nullopt;
    }
    const bool is_full = fully_active.contains(instruction.result());
    return lower_fold(b, instruction, is_full ? Activity::all : Activity::tested, device);
  });
}

Value fold_through_moves(Builder& b, const Instruction& instruction, Device device) {
  device.native =
      device.native - FeatureSet{Feature::subgroup_arithmetic, Feature::subgroup_clustered};
  return lower_fold(b, instruction, Activity::any, device);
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
