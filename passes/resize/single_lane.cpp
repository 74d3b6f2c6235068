#include "passes/resize/single_lane.h"

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::resize {
namespace {

using ir::Block;
using ir::Instruction;
using spv::Op;

bool differs_in_every_lane(ir::Module& module, ir::Id value) {
  const Instruction& load = module.definition(value);
  if (!load.is(Op::OpLoad)) {
    return false;
  }
  const auto built_in =
      ir::Decorations(module, load.id(0)).get<spv::BuiltIn>(spv::Decoration::BuiltIn);
  return built_in == spv::BuiltIn::LocalInvocationIndex ||
         built_in == spv::BuiltIn::SubgroupLocalInvocationId;
}

bool admits_one_lane(const Block& from, const Block& to) {
  const Instruction& branch = from.terminator();
  if (!branch.is(Op::OpBranchConditional) || branch.id(2) == to.id()) {
    return false;
  }
  ir::Module& module = from.function().module();
  const Instruction& test = module.definition(branch.id(0));
  return test.is(Op::OpGroupNonUniformElect) ||
         (test.is(Op::OpIEqual) && differs_in_every_lane(module, test.id(0)) &&
          is_constant(module, test.id(1)));
}

}  // namespace

std::unordered_set<const Block*> single_lane_blocks(const ir::Cfg& cfg) {
  std::unordered_set<const Block*> single_lane;
  // One lane after another may leave a loop through the same test, and all meet at its end.
  std::unordered_set<ir::Id> rejoining;
  for (const Block* block : cfg.order()) {
    const std::span predecessors = cfg.predecessors(*block);
    const bool is_behind_test =
        single_lane.contains(cfg.immediate_dominator(*block)) ||
        (predecessors.size() == 1 && admits_one_lane(*predecessors.front(), *block));
    if (is_behind_test && !rejoining.contains(block->id())) {
      single_lane.insert(block);
    } else if (const Instruction* merge = block->merge()) {
      rejoining.insert({merge->id(0), merge->id(block->is_loop_header() ? 1 : 0)});
    }
  }
  return single_lane;
}

}  // namespace downshift::passes::resize
