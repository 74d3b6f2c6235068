#include "passes/subgroup/scratch.h"

#include <algorithm>

#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::subgroup {
namespace {

using spv::Decoration;

constexpr auto workgroup = spv::StorageClass::Workgroup;

constexpr uint32_t word_bytes = sizeof(uint32_t);

// The last subgroup counts as full.
uint32_t scratch_words(uint32_t invocations, SizeRange sizes) {
  return (invocations + sizes.max - 1) / sizes.max * sizes.max;
}

// A struct of one array. If the shader lays out workgroup memory itself, all its variables overlap
// and ours must be one of them, so it starts where the longest of them ends.
ir::Id add_scratch_variable(Module& module, ir::EntryPoint& entry_point, SizeRange sizes) {
  const std::optional<ir::WorkgroupSize> size = known_workgroup_size(module, entry_point);
  if (!size) {
    throw ir::Error("its workgroup size is not a constant");
  }
  const auto [x, y, z] = *size;
  const Type word = Type::uint(module);
  const ir::Id length = constant_bits(word, scratch_words(x * y * z, sizes));
  const ir::Id words = module.add_global(Op::OpTypeArray, ir::Id::none, {word, length});
  const Type holder = Type::structure(module, {words});
  const ir::Id variable =
      module.add_global(Op::OpVariable, holder.pointer(workgroup).id(), {workgroup});
  set_name(module, variable, "downshift.scratch");

  std::optional<uint64_t> end;
  for (const ir::Id id : entry_point.interface) {
    const Instruction* other = module.find(id);
    if (other && other->literal<spv::StorageClass>(0) == workgroup &&
        is_workgroup_block(module, *other)) {
      end = std::max(end.value_or(0), size_of_workgroup_variable(module, *other).value_or(0));
      ir::Decorations(module, id).add(Decoration::Aliased);
    }
  }
  if (end) {
    const auto offset = static_cast<uint32_t>((*end + word_bytes - 1) / word_bytes * word_bytes);
    ir::Decorations(module, words).add(Decoration::ArrayStride, {ir::Literal{word_bytes}});
    const ir::Decorations layout(module, holder.id());
    layout.add(Decoration::Block);
    layout.member(0).add(Decoration::Offset, {ir::Literal{offset}});
    ir::Decorations(module, variable).add(Decoration::Aliased);
  }
  return variable;
}

// This subgroup's words. Accesses are atomic, which makes them visible under both memory models.
class Scratch {
 public:
  Scratch(Builder& b, const Device& device)
      : b_(b),
        variable_(variable(b, device)),
        count_(share_of(variable_, device)),
        start_(ir::load_built_in(b, spv::BuiltIn::SubgroupId, b.uint()) * count_) {}

  // At least as many as it has lanes.
  Value count() const { return count_; }

  Value load(const ir::Term& index) const {
    return b_.emit(Op::OpAtomicLoad, b_.uint(), {pointer(index), scope(), relaxed()});
  }

  void store(const ir::Term& index, Value word) const {
    b_.emit(Op::OpAtomicStore, {pointer(index), scope(), relaxed(), word});
  }

  void set_bits(const ir::Term& index, Value bits) const {
    b_.emit(Op::OpAtomicOr, b_.uint(), {pointer(index), scope(), relaxed(), bits});
  }

  void barrier() const { subgroup_barrier(b_); }

 private:
  static Value variable(Builder& b, const Device& device) {
    if (b.entry_point().model != spv::ExecutionModel::GLCompute) {
      throw ir::Error("entry point \"" + b.entry_point().name +
                      "\" is not a compute shader, and with the subgroup classes that are left, "
                      "the selected passes need workgroup memory; take them out of `passes`");
    }
    ir::Id& id = b.module().helper("scratch", &b.entry_point());
    if (id == ir::Id::none) {
      id = add_scratch_variable(b.module(), b.entry_point(), device.sizes);
    }
    return b.global_variable(id);
  }

  // SubgroupSize words for each would overrun the array if the subgroups are narrower than that.
  static Value share_of(Value variable, const Device& device) {
    Builder& b = variable.builder();
    if (!device.may_launch_narrower) {
      return subgroup_size(b, device.sizes);
    }
    const uint32_t words = variable.type().pointee().element(0).element_count();
    return words / ir::load_built_in(b, spv::BuiltIn::NumSubgroups, b.uint());
  }

  Value pointer(const ir::Term& index) const { return access(variable_, {0, start_ + index}); }
  Value scope() const { return b_.u32(static_cast<uint32_t>(spv::Scope::Subgroup)); }
  Value relaxed() const { return b_.u32(0); }

  Builder& b_;
  Value variable_;
  Value count_;
  Value start_;
};

}  // namespace

bool may_use_scratch(const ir::Header& header, const Target& target) {
  return header.outline.has_compute_entry_point && declares_subgroups(header) &&
         std::ranges::any_of(feature_names, [&](const NamedFeature& named) {
           return needs_workgroup_memory(named.feature, target);
         });
}

uint32_t largest_scratch_bytes(const Target& target) {
  return scratch_words(target.max_workgroup_invocations, target.subgroup_sizes) * word_bytes;
}

Value shuffle_in_memory(Value word, Value source, const Device& device) {
  Builder& b = word.builder();
  const Scratch scratch(b, device);
  scratch.store(lane_id(b), word);
  scratch.barrier();
  const Value result = scratch.load(min(source, scratch.count() - 1));
  scratch.barrier();  // The next store must wait for these loads.
  return result;
}

// The ballot is gathered in the subgroup's first words.
LaneMask ballot_in_memory(Value predicate, const Device& device) {
  Builder& b = predicate.builder();
  const Scratch scratch(b, device);
  const Value lane = lane_id(b);
  // A narrow subgroup may have fewer words than the widest ballot.
  const auto word_at = [&](uint32_t index) {
    return index == 0 ? b.u32(0) : min(scratch.count() - 1, index);
  };

  for (uint32_t index = 0; index < LaneMask::words_for(device.sizes); ++index) {
    scratch.store(word_at(index), b.u32(0));
  }
  scratch.barrier();
  const Value bit = select(predicate, 1 << (lane & 31), 0);
  scratch.set_bits(lane >> 5, bit);
  scratch.barrier();
  const LaneMask gathered = LaneMask::generate(device.sizes, [&](uint32_t index) {
    const Value word = scratch.load(word_at(index));
    return index == 0 ? word : select(scratch.count() > index, word, 0);
  });
  scratch.barrier();
  return gathered;
}

}  // namespace downshift::passes::subgroup
