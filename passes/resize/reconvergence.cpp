#include "passes/resize/reconvergence.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/cfg.h"

namespace downshift::passes::resize {
namespace {

using spv::ExecutionMode;
using spv::Op;

// Maximal reconvergence lets paths join only where structured control flow says that they do.
bool joins_only_at_named_blocks(ir::Function& function) {
  const ir::Cfg cfg(function);
  std::unordered_set<ir::Id> named;
  return std::ranges::all_of(cfg.order(), [&](const ir::Block* block) {
    const ir::Instruction& branch = block->terminator();
    if (const ir::Instruction* merge = block->merge()) {
      named.insert({merge->id(0), merge->id(block->is_loop_header() ? 1 : 0)});
    }
    for (const ir::Block* target : block->successors()) {
      if (branch.is(Op::OpSwitch)) {
        named.insert(target->id());
      }
    }
    const bool may_join = block->is_loop_header() || named.contains(block->id());
    const bool joins_at_once = branch.is(Op::OpBranchConditional) && branch.id(1) == branch.id(2);
    return (may_join || cfg.predecessors(*block).size() <= 1) && !joins_at_once;
  });
}

}  // namespace

void request_reconvergence(ir::Module& module, Reconvergence offered) {
  ir::EntryPoint& entry_point = module.entry_points.front();
  if (entry_point.find_mode(ExecutionMode::SubgroupUniformControlFlowKHR) ||
      entry_point.find_mode(ExecutionMode::MaximallyReconvergesKHR)) {
    return;
  }
  if (offered == Reconvergence::subgroup_uniform) {
    module.header.declare("SPV_KHR_subgroup_uniform_control_flow");
    entry_point.modes.push_back({ExecutionMode::SubgroupUniformControlFlowKHR, {}});
  } else if (offered == Reconvergence::maximal &&
             std::ranges::all_of(module.functions, joins_only_at_named_blocks)) {
    module.header.declare("SPV_KHR_maximal_reconvergence");
    entry_point.modes.push_back({ExecutionMode::MaximallyReconvergesKHR, {}});
  }
}

}  // namespace downshift::passes::resize
