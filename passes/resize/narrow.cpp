#include "passes/resize/narrow.h"

#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/subgroup/arithmetic.h"
#include "passes/subgroup/ballot.h"
#include "passes/subgroup/lane_mask.h"
#include "passes/subgroup/moves.h"
#include "passes/subgroup/permutations.h"
#include "passes/subgroup/vote.h"

namespace downshift::passes::resize {
namespace {

using namespace subgroup;
using spv::BuiltIn;

class Slicer {
 public:
  Slicer(Module& module, uint32_t size, SizeRange real)
      : module_(module),
        size_(size),
        real_(real),
        slice_{.native = {Feature::subgroup_ballot, Feature::subgroup_shuffle},
               .sizes = {size, size}} {}

  void run() {
    simplify();
    replace_built_ins();
    rewrite(module_, [&](Builder& b, Instruction& instruction) {
      return size_ == 1 ? for_one_lane(b, instruction) : for_slice(b, instruction);
    });
  }

 private:
  bool has_several_slices() const { return size_ < real_.max || size_ == 1; }

  // Says whatever depends on the size in terms of ballots, shuffles and clusters of the slice.
  void simplify() {
    rewrite(module_, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
      if (!is_arithmetic(instruction) || !feature_of(instruction)) {
        return std::nullopt;
      }
      return as_real_arithmetic(b, instruction);
    });
    permutations_to_shuffles(module_, Feature::subgroup_rotate, slice_.sizes);
    if (has_several_slices()) {
      lower_votes(module_, slice_);
      elect_to_ballot(module_, slice_.sizes);
      lower_broadcasts(module_, slice_);
    }
    lower_lane_masks(module_, slice_.sizes);
  }

  std::optional<Value> as_real_arithmetic(Builder& b, const Instruction& instruction) const {
    const std::optional<Value> cluster = cluster_size_of(b, instruction);
    if (!cluster && !has_several_slices()) {
      return std::nullopt;
    }
    const bool is_scan = !cluster && group_operation_of(instruction) != spv::GroupOperation::Reduce;
    const std::optional<uint64_t> width = cluster ? cluster->known() : size_;
    const Value value = subject_of(b, instruction);

    // A cluster may not be wider than the real subgroup.
    if (width >= real_.max && !has_several_slices()) {
      return reduce(instruction.opcode, value);
    }
    if (is_scan || size_ == 1 || width.value_or(size_) > real_.min) {
      return fold_through_moves(b, instruction, slice_);
    }
    return emit_in_subgroup(b, instruction.opcode, value.type(),
                            {spv::GroupOperation::ClusteredReduce, value,
                             width < size_ || !width ? *cluster : b.u32(size_)});
  }

  // A formula loads the real built-ins, so it must come after their own replacement.
  void replace_built_ins() {
    replace_built_in(module_, BuiltIn::SubgroupSize, [&](Builder& b) { return b.u32(size_); });
    if (!has_several_slices()) {
      return;
    }
    replace_built_in(module_, BuiltIn::SubgroupLocalInvocationId,
                     [&](Builder& b) { return size_ == 1 ? b.u32(0) : lane_id(b) & (size_ - 1); });
    replace_built_in(module_, BuiltIn::SubgroupId, [&](Builder& b) { return slice_id(b); });
    replace_built_in(module_, BuiltIn::NumSubgroups,
                     [&](Builder& b) { return (local_count(b) + (size_ - 1)) / size_; });
  }

  Value slice_id(Builder& b) const {
    if (size_ == 1) {
      return load_built_in(b, BuiltIn::LocalInvocationIndex, b.uint());
    }
    const Value real_id = load_built_in(b, BuiltIn::SubgroupId, b.uint());
    const Value lanes_before = real_id * subgroup_size(b, real_);
    return (lanes_before + lane_id(b)) / size_;
  }

  Value slice_start(Builder& b) const { return lane_id(b) & ~(size_ - 1); }

  static std::optional<Value> for_one_lane(Builder& b, const Instruction& instruction) {
    if (instruction.is(Op::OpGroupNonUniformBallot)) {
      const Value bit = select(subject_of(b, instruction), 1, 0);
      return LaneMask::generate({1, 1}, [&](uint32_t) { return bit; }).to_ballot();
    }
    return is_move(instruction) ? std::optional(subject_of(b, instruction)) : std::nullopt;
  }

  // Xor, relative and quad moves stay inside the slice wherever their result is defined.
  std::optional<Value> for_slice(Builder& b, const Instruction& instruction) const {
    if (!has_several_slices()) {
      return std::nullopt;
    }
    if (instruction.is(Op::OpGroupNonUniformShuffle)) {
      const Value within = selector_of(b, instruction) & (size_ - 1);
      return shuffle(subject_of(b, instruction), slice_start(b) | within);
    }
    if (!instruction.is(Op::OpGroupNonUniformBallot)) {
      return std::nullopt;
    }
    const LaneMask real = LaneMask::where(subject_of(b, instruction), real_);
    const Value start = slice_start(b);
    return LaneMask::generate(
               slice_.sizes,
               [&](uint32_t index) {
                 const Value word = real.word_of(index == 0 ? start : start + 32 * index);
                 return size_ >= 32 ? word : (word >> (start & 31)) & ((1U << size_) - 1);
               })
        .to_ballot();
  }

  Module& module_;
  uint32_t size_;
  SizeRange real_;
  Device slice_;  // What the passes of the subgroup family are told about one slice.
};

}  // namespace

Change slice_subgroups(Module& module, uint32_t size, SizeRange real) {
  Slicer(module, size, real).run();
  return Change::changed;
}

}  // namespace downshift::passes::resize
