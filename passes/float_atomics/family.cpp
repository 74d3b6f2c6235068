#include "passes/float_atomics/family.h"

#include "passes/float_atomics/buffers.h"
#include "passes/float_atomics/workgroup.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/words/float_atomic.h"

namespace downshift::passes::float_atomics {
namespace {

using spv::Capability;
using spv::Op;
using spv::StorageClass;

// What a module declares for one kind of atomic.
struct Declaration {
  FloatAtomic in_buffers;
  FloatAtomic in_workgroup_memory;
  Capability capability;
  std::string_view extension;
  std::array<Capability, 2> others_of_extension;
};

constexpr Declaration for_add = {
    FloatAtomic::buffer_add,
    FloatAtomic::shared_add,
    Capability::AtomicFloat32AddEXT,
    "SPV_EXT_shader_atomic_float_add",
    {Capability::AtomicFloat16AddEXT, Capability::AtomicFloat64AddEXT}};
constexpr Declaration for_min_max = {
    FloatAtomic::buffer_min_max,
    FloatAtomic::shared_min_max,
    Capability::AtomicFloat32MinMaxEXT,
    "SPV_EXT_shader_atomic_float_min_max",
    {Capability::AtomicFloat16MinMaxEXT, Capability::AtomicFloat64MinMaxEXT}};

// Null for a load, a store or an exchange, which need none.
const Declaration* declaration_for(const ir::Instruction& atomic) {
  if (atomic.is(Op::OpAtomicFAddEXT)) {
    return &for_add;
  }
  return atomic.is(Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT) ? &for_min_max : nullptr;
}

// Of a typed or an untyped pointer.
StorageClass storage_of(const ir::Instruction& atomic) {
  return type_of(atomic.module(), atomic.id(0)).definition().literal<StorageClass>(0);
}

// Atomics on images are the driver's alone.
bool is_missing(const ir::Instruction& instruction, const Target& target) {
  if (!words::is_float32_atomic(instruction) || storage_of(instruction) == StorageClass::Image) {
    return false;
  }
  const Declaration* declaration = declaration_for(instruction);
  if (storage_of(instruction) == StorageClass::Workgroup) {
    return !target.float_atomics.contains(declaration ? declaration->in_workgroup_memory
                                                      : FloatAtomic::shared_move);
  }
  return !target.float_atomics.contains(declaration ? declaration->in_buffers
                                                    : FloatAtomic::buffer_move);
}

std::vector<ir::Instruction*> find_missing(ir::Module& module, const Target& target) {
  std::vector<ir::Instruction*> atomics;
  for_each_instruction(module, [&](ir::Instruction& instruction) {
    if (is_missing(instruction, target)) {
      atomics.push_back(&instruction);
    }
  });
  return atomics;
}

bool is_on_workgroup_variable(const ir::Instruction* atomic) {
  return storage_of(*atomic) == StorageClass::Workgroup &&
         type_of(atomic->module(), atomic->id(0)).is_pointer();
}

ir::Change lower_missing(ir::Module& module, const Target& target) {
  if (std::ranges::any_of(find_missing(module, target), is_on_workgroup_variable)) {
    lower_in_workgroup_memory(
        module, [&](const ir::Instruction& access) { return is_missing(access, target); }, target);
  }
  if (!find_missing(module, target).empty()) {
    words::inline_pointer_calls(module, StorageClass::StorageBuffer);
    words::inline_pointer_calls(module, StorageClass::Uniform);
    lower_in_buffers(module, find_missing(module, target), target);
  }
  remove_dead_code(module);
  return ir::Change::changed;
}

// A driver may refuse a capability that it lacks even if no instruction uses it.
ir::Change withdraw_unused(ir::Module& module, const Declaration* declaration,
                           const Target& target) {
  bool is_kept = target.float_atomics.contains_all(
      {declaration->in_buffers, declaration->in_workgroup_memory});
  for_each_instruction(module, [&](const ir::Instruction& instruction) {
    is_kept |= words::is_float32_atomic(instruction) && declaration_for(instruction) == declaration;
  });
  ir::Header& header = module.header;
  if (is_kept || !header.declares(declaration->capability)) {
    return ir::Change::unchanged;
  }
  header.withdraw(declaration->capability);
  if (std::ranges::none_of(declaration->others_of_extension,
                           [&](Capability other) { return header.declares(other); })) {
    header.withdraw(declaration->extension);
  }
  return ir::Change::changed;
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  const bool is_used = header.declares(for_add.capability) ||
                       header.declares(for_min_max.capability) ||
                       header.outline.may_move_floats_atomically;
  return is_used && !options.target.features.contains(Feature::float_atomics) ? Need::module
                                                                              : Need::nothing;
}

void run(Lowering& lowering) {
  const Target& target = lowering.options.target;
  const std::vector<ir::Instruction*> missing = find_missing(lowering.module, target);
  if (!missing.empty()) {
    if (lowering.module.entry_points.size() > 1 &&
        std::ranges::any_of(missing, is_on_workgroup_variable)) {
      lowering.require_stage();
    }
    lowering.settle_constants();
    lowering.run(Feature::float_atomics, lower_missing, target);
  }
  for (const Declaration* declaration : {&for_add, &for_min_max}) {
    lowering.run(Feature::float_atomics, withdraw_unused, declaration, target);
  }
}

}  // namespace downshift::passes::float_atomics
