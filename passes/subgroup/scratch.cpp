#include "passes/subgroup/scratch.h"

#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/subgroup/barriers.h"

namespace downshift::passes::subgroup {
namespace {

using spv::Decoration;

constexpr auto workgroup = spv::StorageClass::Workgroup;

std::vector<ir::Id> workgroup_blocks(Module& module) {
  std::vector<ir::Id> blocks;
  for (const Instruction& global : module.globals) {
    if (global.is(Op::OpVariable) && global.literal<spv::StorageClass>(0) == workgroup &&
        is_workgroup_block(module, global)) {
      blocks.push_back(global.result());
    }
  }
  return blocks;
}

// A struct of one array. If the shader lays out workgroup memory itself, all its variables overlap
// and ours must be one of them, so it starts where the application's share ends.
ir::Id add_scratch_variable(Module& module, const Device& device) {
  const Type word = Type::uint(module);
  const ir::Id length = constant_bits(word, device.scratch_size / sizeof(uint32_t));
  const ir::Id words = module.add_global(Op::OpTypeArray, ir::Id::none, {word, length});
  const Type holder = Type::structure(module, {words});

  std::vector<ir::Id> overlapping = workgroup_blocks(module);
  const ir::Id variable =
      module.add_global(Op::OpVariable, holder.pointer(workgroup).id(), {workgroup});
  set_name(module, variable, "downshift.scratch");
  if (!overlapping.empty()) {
    ir::Decorations(module, words).add(Decoration::ArrayStride, {ir::Literal{sizeof(uint32_t)}});
    const ir::Decorations layout(module, holder.id());
    layout.add(Decoration::Block);
    layout.member(0).add(Decoration::Offset, {ir::Literal{device.scratch_offset}});
    overlapping.push_back(variable);
    for (ir::Id block : overlapping) {
      ir::Decorations(module, block).add(Decoration::Aliased);
    }
  }
  return variable;
}

// This subgroup's words. Accesses are atomic, which makes them visible under both memory models.
class Scratch {
 public:
  Scratch(Builder& b, const Device& device)
      : b_(b), variable_(variable(b, device)), start_(first_word(b, device.sizes)) {}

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
    ir::Id& id = b.module().helper("scratch");
    if (id == ir::Id::none) {
      id = add_scratch_variable(b.module(), device);
    }
    return b.global_variable(id);
  }

  static Value first_word(Builder& b, SizeRange sizes) {
    const Value subgroup = ir::load_built_in(b, spv::BuiltIn::SubgroupId, b.uint());
    return subgroup * subgroup_size(b, sizes);
  }

  Value pointer(const ir::Term& index) const { return access(variable_, {0, start_ + index}); }
  Value scope() const { return b_.u32(static_cast<uint32_t>(spv::Scope::Subgroup)); }
  Value relaxed() const { return b_.u32(0); }

  Builder& b_;
  Value variable_;
  Value start_;
};

}  // namespace

Value shuffle_in_memory(Value word, Value source, const Device& device) {
  Builder& b = word.builder();
  const Scratch scratch(b, device);
  scratch.store(lane_id(b), word);
  scratch.barrier();
  const Value result = scratch.load(source & (subgroup_size(b, device.sizes) - 1));
  scratch.barrier();  // The next store must wait for these loads.
  return result;
}

// The ballot is gathered in the subgroup's first words.
LaneMask ballot_in_memory(Value predicate, const Device& device) {
  Builder& b = predicate.builder();
  const Scratch scratch(b, device);
  const Value lane = lane_id(b);
  // A subgroup of varying size may have fewer words than the widest ballot. It then reuses them.
  const Value last_word = subgroup_size(b, device.sizes) - 1;

  for (uint32_t index = 0; index < LaneMask::words_for(device.sizes); ++index) {
    scratch.store(last_word & index, b.u32(0));
  }
  scratch.barrier();
  const Value bit = select(predicate, 1 << (lane & 31), 0);
  scratch.set_bits(lane >> 5, bit);
  scratch.barrier();
  const LaneMask gathered = LaneMask::generate(
      device.sizes, [&](uint32_t index) { return scratch.load(last_word & index); });
  scratch.barrier();
  return device.sizes.is_fixed() ? gathered : gathered & LaneMask::whole(b, device.sizes);
}

}  // namespace downshift::passes::subgroup
