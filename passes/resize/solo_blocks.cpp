#include "passes/resize/solo_blocks.h"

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

std::unordered_set<const Block*> solo_blocks(const ir::Cfg& cfg) {
  std::unordered_set<const Block*> solo;
  for (const Block* block : cfg.order()) {
    const std::vector<Block*>& predecessors = cfg.predecessors(*block);
    if (solo.contains(cfg.immediate_dominator(*block)) ||
        (predecessors.size() == 1 && admits_one_lane(*predecessors.front(), *block))) {
      solo.insert(block);
    }
  }
  return solo;
}

}  // namespace downshift::passes::resize
