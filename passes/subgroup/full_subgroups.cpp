#include "passes/subgroup/full_subgroups.h"

#include <map>

#include "passes/family.h"
#include "passes/ir/analysis/uniformity.h"
#include "passes/ir/analysis/workgroup_size.h"
#include "passes/subgroup/routes.h"

namespace downshift::passes::subgroup {
namespace {

using ir::Divergence;

// The blocks that a subgroup runs with all of its lanes, or not at all. Vulkan promises that
// invocations reconverge only where the whole workgroup does. So where subgroups have gone their
// own ways, a block counts only if their lanes cannot have been apart since then.
std::unordered_set<const ir::Block*> converged_blocks(const ir::Function& function,
                                                      const ir::Uniformity& uniformity) {
  std::unordered_set<const ir::Block*> converged;
  std::vector<const ir::Block*> diverging;
  for (const ir::Block* block : uniformity.flow_of(function).cfg().order()) {
    const Divergence control = uniformity.of_control(*block);
    // The caller's lanes, or the callee's, may have been apart.
    const bool is_unknown =
        block == &function.entry_block() || std::ranges::any_of(*block, [](const Instruction& one) {
          return one.is(Op::OpFunctionCall);
        });
    if (control == Divergence::none || (control == Divergence::subgroups && !is_unknown)) {
      converged.insert(block);
    } else {
      diverging.push_back(block);
    }
  }
  while (!diverging.empty()) {
    const ir::Block* block = diverging.back();
    diverging.pop_back();
    for (const ir::Block* next : block->successors()) {
      if (uniformity.of_control(*next) != Divergence::none && converged.erase(next) != 0) {
        diverging.push_back(next);
      }
    }
  }
  return converged;
}

using FoldsByFunction = std::map<ir::Id, std::vector<const Instruction*>>;

// Those of compute shaders that the target lacks.
FoldsByFunction emulated_folds(Module& module, const Target& target) {
  FoldsByFunction folds;
  for_each_instruction(module, [&](const Instruction& instruction) {
    const ir::Function& function = instruction.block()->function();
    const std::optional<Feature> feature = feature_of(instruction);
    if (feature && is_arithmetic(instruction) && !target.features.contains(*feature) &&
        function.entry_point->model == spv::ExecutionModel::GLCompute) {
      folds[function.id()].push_back(&instruction);
    }
  });
  return folds;
}

FullyActive converged_folds(Module& module, const FoldsByFunction& folds) {
  const ir::Uniformity uniformity(module);
  FullyActive found;
  for (const auto& [function, instructions] : folds) {
    const auto converged = converged_blocks(module.function(function), uniformity);
    for (const Instruction* fold : instructions) {
      if (converged.contains(fold->block())) {
        found.insert(fold->result());
      }
    }
  }
  return found;
}

// Vulkan launches full subgroups only where each row of the workgroup is a whole number of them.
bool has_whole_rows(Lowering& lowering) {
  Module& module = lowering.module;
  if (!known_workgroup_size(module, module.entry_points.front())) {
    lowering.settle_constants();
  }
  const std::optional<ir::WorkgroupSize> size =
      known_workgroup_size(module, module.entry_points.front());
  return size && size->front() % lowering.subgroup_sizes.max == 0;
}

}  // namespace

FullyActive find_fully_active(Lowering& lowering) {
  Module& module = lowering.module;
  const Target& target = lowering.options.target;
  const FoldsByFunction emulated = emulated_folds(module, target);
  // Several entry points keep the tested form, so that the module stays whole.
  if (emulated.empty() || module.entry_points.size() > 1) {
    return {};
  }
  if (!lowering.subgroup_sizes.is_fixed()) {
    lowering.require_stage();  // It may fix the size, which saves rounds in either form.
  }
  const bool must_ask = !fills_subgroups_unasked(target);
  if (must_ask && !target.can_require_full_subgroups) {
    return {};
  }
  FullyActive folds = converged_folds(module, emulated);
  if (folds.empty() || !has_whole_rows(lowering)) {
    return {};
  }
  if (must_ask &&
      module.header.version < ir::Version::v1_6) {  // From then on, the flag is implied.
    lowering.require_stage();
    SubgroupRequest request = lowering.needs.subgroups.value_or(SubgroupRequest());
    request.requires_full = true;
    lowering.needs.subgroups = request;
  }
  return folds;
}

}  // namespace downshift::passes::subgroup
