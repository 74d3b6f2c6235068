#include "passes/types/family.h"

#include "passes/ir/error.h"
#include "passes/subgroup/scratch.h"
#include "passes/types/bits.h"
#include "passes/types/capabilities.h"
#include "passes/types/composites.h"
#include "passes/types/floats/floats.h"
#include "passes/types/floats/half_copies.h"
#include "passes/types/integers/integers.h"
#include "passes/types/interface.h"
#include "passes/types/memory/memory.h"
#include "passes/types/memory/memory_operands.h"
#include "passes/types/memory/packing.h"
#include "passes/types/retype.h"
#include "passes/types/subgroups.h"

namespace downshift::passes::types {
namespace {

// What every device leaves a mesh or task shader beside the largest payload.
constexpr uint32_t least_mesh_memory = 12288;

// How many bytes the module's own workgroup variables may take.
uint32_t workgroup_memory(const Module& module, const Target& target) {
  if (std::ranges::any_of(module.entry_points, [](const ir::EntryPoint& entry_point) {
        return entry_point.model != spv::ExecutionModel::GLCompute;
      })) {
    return least_mesh_memory;
  }
  const uint32_t scratch = subgroup::may_use_scratch(module.header, target)
                               ? subgroup::largest_scratch_bytes(target)
                               : 0;
  return target.max_workgroup_memory - std::min(scratch, target.max_workgroup_memory);
}

void lower_memory(Lowering& lowering, const Emulation& emulation) {
  Module& module = lowering.module;
  if (module.header.declares(spv::Capability::UntypedPointersKHR)) {
    throw ir::Error(
        "untyped pointers cannot be used in a shader with emulated types; `downshift info` shows "
        "what is hidden along with those");
  }
  const uint32_t available = workgroup_memory(module, lowering.options.target);
  // Packed together, the variables of several entry points would not fit where those of one do.
  if (module.entry_points.size() > 1 &&
      !pack_workgroup_variables(module, emulation, available).variables.empty()) {
    lowering.require_stage();
  }
  if (lowering.options.target.has_padded_ranges) {
    correct_array_lengths(module);
  }
  lower_addresses(module, emulation);
  lower_variables(module, emulation, available);
}

// The passes in order. Each may use any instruction on any type that a later one lowers.
void run_passes(Lowering& lowering, const Emulation& emulation) {
  Module& module = lowering.module;
  lower_subgroup_operands(
      module, emulation,
      {.native = lowering.options.target.features, .sizes = lowering.subgroup_sizes});
  lower_interface(module, emulation);
  lower_floats(module, emulation);
  lower_memory(lowering, emulation);

  expand_integer_formulas(module, emulation);
  narrow_selectors(module, emulation);
  lower_integer_conversions(module, emulation);
  lower_narrow_integers(module, emulation);
  lower_wide_integers(module, emulation);

  lower_wide_composites(module, emulation);
  lower_bitcasts(module, emulation);
  retype(module, emulation);
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  if (!Emulation(header, options.target).is_needed()) {
    return options.target.has_padded_ranges ? Need::module : Need::nothing;
  }
  // The application's map entries would no longer have the size of a retyped constant, and layouts
  // need the lengths of arrays.
  return header.outline.has_specialization ? Need::stage : Need::module;
}

void run(Lowering& lowering) {
  Module& module = lowering.module;
  Emulation emulation(module.header, lowering.options.target);
  if (!emulation.is_needed()) {
    lowering.run("padded_ranges", correct_array_lengths);
    return;
  }
  // Operations on constants are folded even if none of them has a SpecId.
  lowering.settle_constants();
  split_memory_copies(module);
  if (emulation.rounds_halves_natively() && !may_copy_halves(module)) {
    emulation.let_nan_bits_change();
  }

  run_passes(lowering, emulation);
  // The passes serve several features at once, so the features are named and not the passes.
  for (const NamedFeature& named : feature_names) {
    if (emulation.missing().contains(named.feature) ||
        (named.feature == Feature::storage16 && emulation.widens_interface())) {
      lowering.changed_by.push_back(named.name);
    }
  }
  withdraw_features(module.header, emulation.missing());
}

}  // namespace downshift::passes::types
